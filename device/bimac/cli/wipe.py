from argparse import Namespace

from bimac.backup.wipe import wipe
from bimac.cli.terminal import agrees, has_terminal
from bimac.errors import InputError
from bimac.settings import home_folder


def main(options: Namespace) -> None:
    home = home_folder()
    if not options.yes and not agrees(f"Erase all data, skills, accounts and pairings in {home}?"):
        raise InputError(
            "nothing was wiped" + ("" if has_terminal() else "; add --yes, or ask from a terminal")
        )
    remarks = wipe(home)
    print("Wiped.", *(remark.en for remark in remarks), sep="\n")
