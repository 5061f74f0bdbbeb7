import signal
import threading
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache

from bimac.agent.assistant import Assistant
from bimac.agent.home import Home
from bimac.cli.background import delivering, serving
from bimac.daemon.remote import Remote
from bimac.hardware.outputs import Outputs
from bimac.models.bundle import Bundle
from bimac.models.engine import Engine
from bimac.settings import bundle_folder, home_folder


def main(options: Namespace) -> None:
    home = Home(home_folder())
    port = home.settings.readable().page_port
    for ending in (signal.SIGTERM, signal.SIGHUP):  # A lost SSH session must not leave a pump running.
        signal.signal(ending, signal.default_int_handler)
    with closing(Outputs(home.folder)) as outputs, ThreadPoolExecutor(1, "models") as models:
        # The models load only if a phone asks something.
        assistant = cache(lambda: Assistant(Engine(Bundle.open(bundle_folder())), home, outputs))
        with delivering(home), serving(home, Remote(assistant, models)):
            print(f'The phone page is on port {port}. For a code: bimac ask "pair my phone"')
            threading.Event().wait()
