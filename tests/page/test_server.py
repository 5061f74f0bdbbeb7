"""The real server, on the loopback."""

import socket
import ssl
import subprocess
import tracemalloc
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPSConnection

import pytest

from bimac.cli.background import serving
from bimac.daemon.remote import Remote
from bimac.errors import BimacError
from bimac.page import access
from phones import no_models
from support import bimac_command


@contextmanager
def served(home):
    with serving(home, Remote(no_models, None)):
        yield home.settings.readable().page_port


def get(connection, path="/pair"):
    connection.request("GET", path)
    reply = connection.getresponse()
    reply.read()
    return reply.status, reply.getheader("Location")


def over_tls(home, port):
    """It trusts the device's certificate, and no other."""
    trust = ssl.create_default_context(cadata=ssl.get_server_certificate(("127.0.0.1", port)))
    trust.check_hostname = False
    return HTTPSConnection("127.0.0.1", port, context=trust, timeout=5)


def test_one_port_serves_tls_and_leads_plain_http_there(home, monkeypatch):
    monkeypatch.setattr(access, "is_on_this_machine", lambda address: False)
    with served(home) as port, socket.create_connection(("127.0.0.1", port)):  # This one never speaks.
        assert get(HTTPConnection("127.0.0.1", port, timeout=5)) == (303, f"https://127.0.0.1:{port}/pair")
        with pytest.raises(ssl.SSLCertVerificationError):  # as a browser does before its warning
            get(
                HTTPSConnection("127.0.0.1", port, context=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), timeout=5)
            )
        kept_alive = over_tls(home, port)
        assert [get(kept_alive), get(kept_alive, "/")] == [(200, None), (303, "/pair")]


def test_the_certificate_is_private_and_lasts_until_it_is_damaged(home):
    def certificate():
        with served(home) as port:
            return ssl.get_server_certificate(("127.0.0.1", port))

    file, first = home.folder / "tls/page.pem", certificate()
    assert certificate() == first and file.stat().st_mode & 0o077 == 0
    file.write_bytes(file.read_bytes()[:300])
    assert certificate() != first


def test_it_comes_up_where_the_certificate_cannot_be_kept(home, caplog):
    (home.folder / "tls").write_text("in the way")
    with served(home) as port:
        assert get(over_tls(home, port)) == (200, None)
    assert "browsers will warn again" in caplog.text


def test_a_refused_upload_is_not_held_in_memory(home):
    with served(home) as port:
        connection, chunk = HTTPConnection("127.0.0.1", port, timeout=20), bytes(100_000)
        tracemalloc.start()
        connection.request("POST", "/data/restore", [chunk] * 300, {"Content-Length": "30000000"})
        status, peak = connection.getresponse().status, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert status == 303 and peak < 5_000_000


def test_a_port_that_is_taken_is_named(home):
    taken = socket.create_server(("127.0.0.1", home.settings.load().page_port))
    with taken, pytest.raises(BimacError, match="change `page_host` or `page_port`"), served(home):
        pass


def test_bimac_page_comes_up_with_broken_settings_and_no_models(home):
    port = home.settings.load().page_port
    home.settings.path.write_text(f"oops\n{home.settings.path.read_text()}")
    assert home.settings.readable().page_host == "127.0.0.1"
    with subprocess.Popen([*bimac_command(), "page"], stdout=subprocess.PIPE) as server:
        try:
            assert f"on port {port}".encode() in server.stdout.readline()
            assert get(HTTPConnection("127.0.0.1", port, timeout=20)) == (200, None)
        finally:
            server.terminate()
        assert server.wait(20) == 130
