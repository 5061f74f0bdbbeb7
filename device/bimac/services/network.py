"""What all services share: the three kinds of failure, the deadline, and HTTP."""

import asyncio
import ssl
import zlib
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, TypeVar

import httpx2
import msgspec

from bimac.language import Text

Value = TypeVar("Value")
Commit = Callable[[], None]
"""Called just before the bytes that cannot be taken back. If it raises, they are not sent."""

DEADLINE_SECONDS = 8.0
MAX_REPLY_BYTES = 1_000_000
CLIENT = f"bimac/{version('bimac')}"
HEADERS = {"User-Agent": f"{CLIENT} (a personal voice assistant)", "Accept-Encoding": "gzip"}


class ServiceError(Exception):
    def __init__(self, reason: Text) -> None:
        super().__init__(reason.en)
        self.reason = reason


class UnreachableError(ServiceError):
    """Nothing happened, and it may work later."""


class RefusedError(ServiceError):
    """Nothing happened, and trying again will not help."""


class UncertainError(ServiceError):
    """The request went out, and no clear answer came back."""


def within(seconds: float, work: Coroutine[Any, Any, Value]) -> Value:
    """One deadline for the whole call, which a server that drips bytes cannot stretch."""
    loop = asyncio.new_event_loop()  # not asyncio.run, which would wait for a stuck name lookup
    try:
        return loop.run_until_complete(asyncio.wait_for(work, seconds))
    finally:
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()


@dataclass(frozen=True)
class Service:
    name: Text

    def says(self, en: str, zh: str) -> Text:
        """A sentence with this service's name in place of `{}`."""
        english = en.format(self.name.en)
        return Text(english[0].upper() + english[1:], zh.format(self.name.zh))

    def broken_off(self, error: BaseException, committed: bool) -> ServiceError:
        if committed:
            return UncertainError(self.says("{} stopped answering.", "{}没有回应。"))
        if _is_about_certificate(error):
            # Worth another try: a Pi that has not yet set its clock trusts no certificate.
            return UnreachableError(
                self.says("I couldn't verify the certificate of {}.", "我无法验证{}的证书。")
            )
        return UnreachableError(self.says("I couldn't reach {}.", "我连不上{}。"))

    def bad_login(self) -> RefusedError:
        return RefusedError(
            self.says("{} rejected my login. Check the settings.", "{}拒绝了登录，请检查设置。")
        )

    def refused(self, code: int) -> RefusedError:
        return RefusedError(
            self.says(f"{{}} refused, with error {code}.", f"{{}}拒绝了请求，错误代码{code}。")
        )

    def busy(self) -> UnreachableError:
        return UnreachableError(self.says("{} is busy, or over its limit.", "{}正忙，或已超出限额。"))

    def call(self, method: str, url: str, shape: type[Value], **options: Any) -> Value:
        return self.read(self.fetch(method, url, **options), shape)

    def read(self, reply: httpx2.Response, shape: type[Value]) -> Value:
        self.check(reply)
        try:
            return msgspec.json.decode(reply.content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise self._unreadable() from error

    def check(self, reply: httpx2.Response) -> None:
        status = reply.status_code
        if status == 401:
            raise self.bad_login()
        if status == 429:
            raise self.busy()
        if status >= 500:
            raise UncertainError(
                self.says(f"{{}} had a fault, error {status}.", f"{{}}出了故障，错误代码{status}。")
            )
        if status >= 300:
            raise self.refused(status)

    def fetch(
        self,
        method: str,
        url: str,
        commit: Commit = lambda: None,
        auth: tuple[str, str] | None = None,
        **parts: Any,
    ) -> httpx2.Response:
        """`parts` are httpx's `params`, `json`, `data` and `headers`. Redirects are not followed."""
        committed = False

        async def exchange() -> httpx2.Response:
            prepared = httpx2.Request(method, url, **parts)

            async def body() -> AsyncIterator[bytes]:
                nonlocal committed
                commit()
                committed = True
                yield prepared.content

            async with (
                httpx2.AsyncClient(headers=HEADERS, auth=auth, timeout=None, trust_env=False) as client,
                client.stream(
                    method,
                    prepared.url,
                    headers=prepared.headers,
                    content=body() if prepared.content else None,
                ) as reply,
            ):
                # Unpacked here, so that the cap holds for what a small reply swells to.
                is_packed = reply.headers.get("Content-Encoding", "").lower() == "gzip"
                content, gzip = bytearray(), zlib.decompressobj(16 + zlib.MAX_WBITS)
                async for chunk in reply.aiter_raw():
                    content += gzip.decompress(chunk, MAX_REPLY_BYTES + 1) if is_packed else chunk
                    if max(len(content), reply.num_bytes_downloaded) > MAX_REPLY_BYTES:
                        raise self._unreadable()
                return httpx2.Response(reply.status_code, content=bytes(content))

        try:
            return within(DEADLINE_SECONDS, exchange())
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, OverflowError, UnicodeError) as error:
            raise RefusedError(
                self.says("The address of {} is wrong. Check the settings.", "{}的地址有误，请检查设置。")
            ) from error
        except zlib.error as error:
            raise self._unreadable() from error
        except (httpx2.HTTPError, OSError) as error:
            raise self.broken_off(error, committed) from error

    def _unreadable(self) -> UncertainError:
        return UncertainError(self.says("I couldn't make sense of the reply from {}.", "我看不懂{}的回复。"))


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token.strip()}"} if token.strip() else {}


def _is_about_certificate(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None
