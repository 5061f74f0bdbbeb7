"""The phone page's server and the outbox's retries, which `run` and `page` both keep going."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from waitress.server import create_server

from bimac.agent.home import Home
from bimac.daemon.chore import repeating
from bimac.errors import BimacError
from bimac.page import MAX_UPLOAD_BYTES, create_app
from bimac.services.delivery import FIRST_RETRY_SECONDS, Delivery


@contextmanager
def delivering(home: Home) -> Iterator[None]:
    def deliver() -> None:
        if home.store.outbox.open():
            Delivery(home.store, home.settings.load()).deliver_due()

    with home.store.job("sender"), repeating("outbox", FIRST_RETRY_SECONDS, deliver):
        yield


@contextmanager
def serving(home: Home) -> Iterator[None]:
    """The server's threads end with the process."""
    settings = home.settings.load()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A page of photos always queues.
    with home.store.job("page server"):
        try:
            server = create_server(
                create_app(home),
                host=settings.page_host,
                port=settings.page_port,
                # Twice the limit, so that a file just over it gets the page's own message.
                max_request_body_size=2 * MAX_UPLOAD_BYTES,
            )
        except (OSError, ValueError) as error:
            raise BimacError(
                f"cannot serve the phone page ({error}); change `page_host` or `page_port`"
            ) from error
        threading.Thread(target=server.run, name="page", daemon=True).start()
        yield
