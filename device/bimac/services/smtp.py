"""Email, always over verified TLS."""

import ssl
from collections.abc import Awaitable, Callable
from email.header import Header
from email.mime.image import MIMEImage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.utils import formatdate
from typing import Any

import aiosmtplib

from bimac.language import Text
from bimac.services.network import Commit, RefusedError, Service, within
from bimac.settings.schema import Smtp
from bimac.store.outbox import Message

SERVER = Service(Text("the mail server", "邮件服务器"))
DEADLINE_SECONDS = 25.0  # room to upload a photo
IMPLICIT_TLS_PORT = 465
NEEDS_LOGIN, WRONG_LOGIN = 530, 535


class Client(aiosmtplib.SMTP):
    """After a refused login the library tries the next method, and reports only how that one ended."""

    was_login_refused = False

    async def execute_command(self, *args: bytes, **options: Any) -> aiosmtplib.SMTPResponse:
        response = await super().execute_command(*args, **options)
        self.was_login_refused |= response.code == WRONG_LOGIN
        return response

    async def log_in(self, account: Smtp) -> None:
        try:
            await self.login(account.username, account.password)
        except (aiosmtplib.SMTPException, OSError) as error:
            if self.was_login_refused:
                raise SERVER.bad_login() from error
            raise


def send(account: Smtp, message: Message, photo: bytes | None, commit: Commit) -> None:
    sender = account.sender or account.username
    content = _compose(sender, message, photo)

    async def deliver(client: aiosmtplib.SMTP, commit: Commit) -> None:
        await client.mail(sender)
        await client.rcpt(message.address)
        commit()
        await client.data(content)

    _session(account, deliver, commit)


def check(account: Smtp) -> None:
    """Go as far as a mail to the owner would, and send nothing. Only then is a missing login refused."""
    sender = account.sender or account.username

    async def rehearse(client: aiosmtplib.SMTP, commit: Commit) -> None:
        await client.mail(sender)
        await client.rcpt(sender)
        await client.rset()

    _session(account, rehearse, lambda: None)


def _compose(sender: str, message: Message, photo: bytes | None) -> bytes:
    mail: MIMEText | MIMEMultipart = MIMEText(message.body, "plain", "utf-8")
    if photo:
        attachment = MIMEImage(photo, "jpeg")
        attachment.add_header("Content-Disposition", "attachment", filename="photo.jpg")
        mail = MIMEMultipart(_subparts=[mail, attachment])
    mail["From"], mail["To"], mail["Date"] = sender, message.address, formatdate(localtime=True)
    mail["Message-ID"] = f"<{message.key}@{sender.rpartition('@')[2]}>"
    # Always encoded, so that nothing in a subject can be taken for header syntax.
    mail["Subject"] = Header(message.subject, "utf-8").encode()
    return mail.as_bytes()


def _session(
    account: Smtp, work: Callable[[aiosmtplib.SMTP, Commit], Awaitable[object]], commit: Commit
) -> None:
    implicit = account.security == "tls" or (account.security == "auto" and account.port == IMPLICIT_TLS_PORT)
    committed = False

    def note_commit() -> None:
        nonlocal committed
        commit()
        committed = True

    async def talk() -> None:
        client = Client(
            hostname=account.host,
            port=account.port,
            use_tls=implicit,
            start_tls=not implicit,
            tls_context=ssl.create_default_context(),
            local_hostname="localhost",
        )
        try:
            await client.connect()
            if account.username:
                await client.log_in(account)
            await work(client, note_commit)
        finally:
            client.close()

    try:
        within(DEADLINE_SECONDS, talk())
    except aiosmtplib.SMTPResponseException as error:
        if 400 <= error.code < 500:
            raise SERVER.busy() from error
        if isinstance(error, aiosmtplib.SMTPAuthenticationError) or error.code == NEEDS_LOGIN:
            raise SERVER.bad_login() from error
        raise (
            SERVER.refused(error.code) if 500 <= error.code < 600 else SERVER.broken_off(error, committed)
        ) from error
    except OSError as error:
        raise SERVER.broken_off(error, committed) from error
    except (aiosmtplib.SMTPException, UnicodeError) as error:
        if committed:
            raise SERVER.broken_off(error, committed) from error
        reason = SERVER.says(
            "{} offers no encrypted login. Check the settings.", "{}不支持加密登录，请检查设置。"
        )
        raise RefusedError(reason) from error
