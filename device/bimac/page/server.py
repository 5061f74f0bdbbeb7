"""One port for both HTTPS and HTTP, since a browser that is given a bare address tries the plain one."""

import logging
import socket
import ssl
from typing import Any

from cheroot import wsgi
from cheroot.makefile import MakeFile
from cheroot.server import HTTPConnection, HTTPRequest
from flask import Flask

log = logging.getLogger(__name__)

TLS_HANDSHAKE = b"\x16"
THREADS, BACKLOG = 12, 64
MOST_HEADER_BYTES = CHUNK_BYTES = 65536


class Request(HTTPRequest):
    def send_headers(self) -> None:
        """cheroot would read all that is left of a refused upload into memory."""
        while self.rfile.read(CHUNK_BYTES):
            pass
        super().send_headers()


class Connection(HTTPConnection):
    RequestHandlerClass = Request
    _is_new = True

    def communicate(self) -> Any:
        """On a worker's thread, so that a silent client holds up no other."""
        try:
            if self._is_new and self.socket.recv(1, socket.MSG_PEEK) == TLS_HANDSHAKE:
                self.socket = self.server.tls.wrap_socket(self.socket, server_side=True)
                self.rfile, self.wfile = MakeFile(self.socket, "rb"), MakeFile(self.socket, "wb")
                self.ssl_env = {"wsgi.url_scheme": "https"}
        except OSError:  # A browser hangs up before it shows its warning.
            self.linger = True  # A failed handshake has closed the socket.
            self.socket.close()
            return False
        self._is_new = False
        return super().communicate()  # type: ignore[no-untyped-call]


class Server(wsgi.Server):
    ConnectionClass = Connection
    max_request_header_size = MOST_HEADER_BYTES

    def __init__(self, host: str, port: int, app: Flask, tls: ssl.SSLContext) -> None:
        super().__init__((host, port), app, THREADS, "bimac", request_queue_size=BACKLOG, shutdown_timeout=1)
        self.tls = tls

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """Below an error, it is only a phone that has left the network."""
        log.log(level if level >= logging.ERROR else logging.DEBUG, "%s", msg, exc_info=traceback)
