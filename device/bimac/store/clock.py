"""What the system knows about its own clock."""

import ctypes
import sys
import time
from datetime import datetime
from functools import cache
from pathlib import Path

from msgspec import Struct

TIME_ERROR = 5  # adjtimex's answer while the clock is not synchronised
TIMEX_BYTES = 256


def is_synchronised() -> bool:
    """A Pi has no clock of its own. Other systems do, so they are believed."""
    if sys.platform != "linux":
        return True
    return ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(TIMEX_BYTES)) not in (-1, TIME_ERROR)


def now() -> datetime:
    """The time on the wall, in whatever zone the system has by now."""
    time.tzset()
    return datetime.now()


@cache
def boot_id() -> str:
    """Empty where the system has none."""
    file = Path("/proc/sys/kernel/random/boot_id")
    return file.read_text().strip() if file.exists() else ""


def stamp() -> dict[str, float | str]:
    """This moment, as a `Stamped` row holds it."""
    return {"at": time.time(), "boot": boot_id(), "uptime": time.monotonic()}


class Stamped(Struct, frozen=True):
    id: int
    at: float
    boot: str
    uptime: float

    @property
    def age(self) -> float:
        """In seconds of uptime, which no clock correction moves. Across a reboot it must trust the date."""
        return time.monotonic() - self.uptime if self.is_from_this_boot else time.time() - self.at

    @property
    def is_from_this_boot(self) -> bool:
        return self.boot == boot_id() != ""

    @property
    def is_age_known(self) -> bool:
        """Until it is set, a Pi's clock goes on from when the power went, however long ago that was."""
        return self.is_from_this_boot or is_synchronised()
