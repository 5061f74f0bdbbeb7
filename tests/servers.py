"""Loopback stand-ins for the outside services."""

import base64
import email
import email.policy
import json
import ssl
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from support import free_port

PASSWORD = "correct horse battery"
HANG_UP, DRIP = "hang up", "drip"


def basic(user):
    return "Basic " + base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            return
        url = urlsplit(self.path)
        is_json = self.headers.get("Content-Type") == "application/json"
        fields = json.loads(body) if is_json else dict(parse_qsl(body.decode() or url.query))
        request = SimpleNamespace(path=url.path, fields=fields, headers=self.headers)
        self.server.requests.append(request)
        route = next(
            (reply for path, reply in self.server.routes.items() if url.path.startswith(path)), (404, {})
        )
        with suppress(OSError):
            self.reply(route(request) if callable(route) else route)

    do_GET = do_POST  # noqa: N815

    def reply(self, reply):
        if reply == DRIP:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n")
            for _ in range(400):
                self.wfile.write(b"X")
                time.sleep(0.05)
        elif reply != HANG_UP:
            self.send_response(reply[0])
            for name, value in reply[2:]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply[1] if isinstance(reply[1], bytes) else json.dumps(reply[1]).encode())

    def log_message(self, *arguments):
        pass


class WebServer(ThreadingHTTPServer):
    """`routes` maps the start of a path to (status, body, *headers), or to a function of the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes, self.requests = {}, []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Gateway:
    """SMS Gateway for Android: 202 for a new id, and 409 for one that it has."""

    def __init__(self, web, delay=0):
        self.texts, self.state, self.delay = {}, "Sent", delay
        web.routes |= {"/message/": lambda request: (200, {"state": self.state}), "/message": self.post}
        self.settings = {
            "sms_gateway.url": web.url,
            "sms_gateway.username": "sms",
            "sms_gateway.password": PASSWORD,
        }

    def post(self, request):
        if request.headers["Authorization"] != basic("sms"):
            return 401, b""
        text = request.fields
        if self.texts.setdefault(text["id"], text) is not text:
            return 409, {"message": "Message with the same ID already exists"}
        time.sleep(self.delay)
        return 202, {"id": text["id"], "state": "Pending"}

    def bodies(self):
        return [text["textMessage"]["text"] for text in self.texts.values()]


class Twilio:
    PATH = "/2010-04-01/Accounts/AC1/Messages"

    def __init__(self, web, delay=0):
        self.texts, self.later, self.delay = [], {"status": "delivered"}, delay
        web.routes |= {
            f"{self.PATH}/SM": lambda request: (200, {"sid": "SM1", **self.later}),
            f"{self.PATH}.json": self.post,
        }
        self.settings = {
            "twilio.url": web.url,
            "twilio.account": "AC1",
            "twilio.token": PASSWORD,
            "twilio.sender": "+15550100000",
        }

    def post(self, request):
        if request.headers["Authorization"] != basic("AC1"):
            return 401, {"code": 20003, "message": "Authenticate", "status": 401}
        self.texts.append(request.fields)
        time.sleep(self.delay)
        return 201, {"sid": f"SM{len(self.texts)}", "status": "queued", "error_code": None}

    def bodies(self):
        return [text["Body"] for text in self.texts]


class MailServer:
    """A real SMTP server that demands TLS and a login."""

    def __init__(self, ca_file, security="starttls"):
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.cert_pem.write_to_path(ca_file)
        self.received, self.logins, self.delay = [], 0, 0
        self.recipient_reply, self.data_reply = "250 OK", "250 OK"
        options = {
            "starttls": {"tls_context": tls, "require_starttls": True},
            "tls": {"ssl_context": tls, "auth_require_tls": False},
            "none": {"auth_require_tls": False},
        }[security]
        self._controller = Controller(
            self, "127.0.0.1", free_port(), server_hostname="localhost", authenticator=self.log_in, **options
        )
        self.settings = {
            "email.host": "127.0.0.1",
            "email.port": self._controller.port,
            "email.security": "tls" if security == "tls" else "auto",
            "email.username": "me@example.com",
            "email.password": PASSWORD,
        }

    def log_in(self, server, session, envelope, mechanism, login):
        self.logins += 1
        return AuthResult(success=login.password == PASSWORD.encode(), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return self.recipient_reply if session.authenticated else "530 Authentication required"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.data_reply[0] not in "45":
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            self.received.append(SimpleNamespace(to=envelope.rcpt_tos, message=message))
        time.sleep(self.delay)
        if self.data_reply == HANG_UP:
            server.transport.abort()
        return self.data_reply

    def bodies(self):
        return [mail.message.get_body().get_content() for mail in self.received]

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *error):
        self._controller.stop()
