"""Requests that the owner has saved under a name."""

import time
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from bimac.store.database import Table

LONGEST_NAME, MOST_STEPS = 60, 12


class SavedStep(Struct, frozen=True):
    """Words, and not a call, so that "this" means whatever is in view when it runs."""

    request: str
    skill: str = ""
    """Empty for words that were typed on the phone page."""
    given: dict[str, str | int] = {}
    """What the owner added or corrected afterwards."""


class Routine(Struct, frozen=True):
    id: int
    at: float
    name: str
    steps: str
    """As JSON."""

    @property
    def saved_steps(self) -> list[SavedStep]:
        return msgspec.json.decode(self.steps, type=list[SavedStep])


class Routines(Table[Routine]):
    """Never pruned."""

    name, row = "routines", Routine

    def save(self, name: str, steps: Sequence[SavedStep], replacing: int | None = None) -> None:
        sql = "INSERT OR REPLACE INTO routines (id, at, name, steps) VALUES (?, ?, ?, ?)"
        self.database.run(sql, replacing, time.time(), name, msgspec.json.encode(steps).decode())
