"""Requests that the owner has saved under a name."""

import time
from collections.abc import Sequence

from msgspec import Struct

from bimac.step import Step
from bimac.store.database import Table

LONGEST_NAME, MOST_STEPS = 60, 12


class Routine(Struct, frozen=True):
    id: int
    at: float
    name: str
    steps: list[Step]
    """With only the owner's own arguments, so that "this" means whatever is in view when it runs."""
    former_names: list[str]
    """Another routine may still call it by one of these."""


class Routines(Table[Routine]):
    """Never pruned."""

    name, row, in_json = "routines", Routine, ("steps", "former_names")

    def save(self, name: str, steps: Sequence[Step], replacing: Routine | None = None) -> None:
        if replacing:
            former = sorted({*replacing.former_names, replacing.name} - {name})
            self.update(replacing.id, at=time.time(), name=name, steps=steps, former_names=former)
        else:
            self.insert(at=time.time(), name=name, steps=steps)
