"""Erasing everything of the owner's."""

from pathlib import Path

from bimac.backup import changeover
from bimac.errors import BusyError, StoreError
from bimac.language import Text
from bimac.store import Store


def wipe(folder: Path) -> list[Text]:
    """Returns what it could not erase. A daemon may go on running."""
    if not folder.exists():
        return []
    try:
        if (folder / changeover.STAGING).exists() and Store(folder).is_running(changeover.RESTORER):
            raise BusyError("a restore is under way; wipe when it has ended")
        return changeover.erase_home(folder)
    except OSError as error:
        raise StoreError(f"cannot wipe {error.filename or folder}: {error.strerror}") from error
