"""The phone page's server and the outbox's retries, which `run` and `page` both keep going."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from bimac.agent.home import Home
from bimac.daemon.chore import repeating
from bimac.daemon.remote import Remote
from bimac.errors import BimacError
from bimac.page import create_app
from bimac.page.certificate import tls_context
from bimac.page.server import Server
from bimac.services.delivery import FIRST_RETRY_SECONDS, Delivery


@contextmanager
def delivering(home: Home) -> Iterator[None]:
    def deliver() -> None:
        if home.store.outbox.open():
            Delivery(home.store, home.settings.load()).deliver_due()

    with home.store.job("sender"), repeating("outbox", FIRST_RETRY_SECONDS, deliver):
        yield


@contextmanager
def serving(home: Home, remote: Remote) -> Iterator[None]:
    """Even with broken settings, since the page is where they are mended."""
    settings = home.settings.readable()
    with home.store.job("page server"):
        app, tls = create_app(home, remote), tls_context(home.folder)
        try:
            server = Server(settings.page_host or "0.0.0.0", settings.page_port, app, tls)
            server.prepare()
        except (OSError, ValueError) as error:
            raise BimacError(
                f"cannot serve the phone page ({error}); change `page_host` or `page_port`"
            ) from error
        threading.Thread(target=server.serve, name="page", daemon=True).start()
        try:
            yield
        finally:
            server.stop()
