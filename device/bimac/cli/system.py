"""Each step imports only its own module: two of them run at every start of the service."""

import sys
from argparse import Namespace

from bimac.settings import paths
from bimac.system.trial import Releases


def main(options: Namespace) -> None:
    if options.step == "begin-trial":
        Releases().begin()
    elif options.step == "pass-trial":
        Releases().passed()
    elif options.step == "join-wifi":
        from bimac.system.wifi_helper import serve

        serve(sys.stdin.buffer, sys.stdout.buffer)
    else:
        from bimac.system.card import read_card
        from bimac.system.set_up import set_up

        set_up(read_card(paths.BOOT))
