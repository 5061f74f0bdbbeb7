"""The last part of a restore or a wipe. Once its marker is in the home, each step may be repeated."""

import logging
from pathlib import Path

from bimac.backup.archive import DATABASE
from bimac.backup.erasing import LEFTOVERS, clear_away, erase
from bimac.errors import StoreError
from bimac.language import Text
from bimac.media.files import sync
from bimac.store import Store, gate
from bimac.store.files import shred

log = logging.getLogger(__name__)

STAGING, RESTORER = "staging", "restorer"


def swap_in(staging: Path) -> None:
    """Each thing in it takes the place of its namesake in the home."""
    for path in (*staging.rglob("*"), staging):
        sync(path)
    with gate.alone(home := staging.parent):
        staging.rename(home / gate.RESTORING)
        sync(home)
        _finish(home)


def erase_home(home: Path) -> list[Text]:
    with gate.alone(home):
        (home / gate.WIPING).touch()  # An empty file needs no room.
        sync(home)
        return _finish(home)


def finish_cut_off(home: Path) -> None:
    """Every command begins with this, and the daemon repeats it."""
    try:
        if gate.is_changing(home):
            with gate.alone(home):
                for remark in _finish(home):
                    log.warning("%s", remark.en)
        if (home / STAGING).exists() and not Store(home).is_running(RESTORER):
            shred(home / STAGING)
    except OSError as error:
        raise StoreError(f"cannot finish wiping or restoring {home}: {error.strerror}") from error


def _finish(home: Path) -> list[Text]:
    remarks = []
    if (wiping := home / gate.WIPING).exists():
        for unfinished in (STAGING, gate.RESTORING):
            shred(home / unfinished)
        remarks = erase(home)
        wiping.unlink()
    elif (restoring := home / gate.RESTORING).exists():
        for new in sorted(restoring.iterdir()):
            if new.name == DATABASE:
                clear_away(home, *LEFTOVERS)
            elif new.is_dir():
                clear_away(home, new.name)
            new.replace(home / new.name)
            sync(home)
        restoring.rmdir()
    sync(home)
    return remarks
