import logging
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from waitress.server import create_server

from bimac.agent.home import Home
from bimac.cli.wiring import open_home
from bimac.daemon.chore import repeating
from bimac.errors import BimacError
from bimac.page import MAX_UPLOAD_BYTES, create_app
from bimac.services.delivery import FIRST_RETRY_SECONDS, Delivery


def main(options: Namespace) -> None:
    home = open_home()
    with delivering(home), serving(home):
        port = home.settings.load().page_port
        print(f'The phone page is on port {port}. For a code: bimac ask "pair my phone"')
        threading.Event().wait()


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
                max_request_body_size=2
                * MAX_UPLOAD_BYTES,  # so that a file just over gets the page's own message
            )
        except (OSError, ValueError) as error:
            raise BimacError(
                f"cannot serve the phone page ({error}); change `page_host` or `page_port`"
            ) from error
        threading.Thread(target=server.run, name="page", daemon=True).start()
        yield
