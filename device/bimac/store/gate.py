"""Keeps every transaction out of a home while its files are being replaced or rewritten.

The lock is on the folder itself, so it needs no room on the disk, and outlasts any file in it.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bimac.errors import StoreError

# While one of these is in the home, that job is certain to be finished, if need be after a power cut.
WIPING, RESTORING = "wiping", "restoring"
WAIT_SECONDS = 10


def is_changing(home: Path) -> bool:
    return any((home / marker).exists() for marker in (WIPING, RESTORING))


@contextmanager
def shared(home: Path) -> Iterator[None]:
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        if not is_changing(home):
            with _locked(home, fcntl.LOCK_SH):
                if not is_changing(home):
                    yield
                    return
        time.sleep(0.05)
    raise StoreError(f"{home} is being wiped or restored")


@contextmanager
def alone(home: Path) -> Iterator[None]:
    with _locked(home, fcntl.LOCK_EX):
        yield


@contextmanager
def _locked(home: Path, how: int) -> Iterator[None]:
    folder = os.open(home, os.O_RDONLY)
    try:
        fcntl.flock(folder, how)
        yield
    finally:
        os.close(folder)
