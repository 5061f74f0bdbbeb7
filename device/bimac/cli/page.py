import threading
from argparse import Namespace

from bimac.agent.home import Home
from bimac.cli.background import delivering, serving
from bimac.settings import home_folder


def main(options: Namespace) -> None:
    home = Home(home_folder())
    port = home.settings.load().page_port
    with delivering(home), serving(home):
        print(f'The phone page is on port {port}. For a code: bimac ask "pair my phone"')
        threading.Event().wait()
