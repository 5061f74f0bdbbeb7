"""Running timers."""

from msgspec import Struct

from bimac.language import Language
from bimac.store import clock
from bimac.store.database import Table


class Timer(Struct, frozen=True):
    id: int
    at: float
    seconds: int
    language: Language
    boot: str
    uptime: float

    @property
    def left(self) -> float:
        return self.seconds - clock.since(self.at, self.boot, self.uptime)


class Timers(Table[Timer]):
    name, row = "timers", Timer

    def start(self, seconds: int, language: Language) -> int:
        return self.insert(**clock.stamp(), seconds=seconds, language=language)
