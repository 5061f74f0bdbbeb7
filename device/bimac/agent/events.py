"""What the runner tells whoever drives it."""

from dataclasses import dataclass

from bimac.agent.refusals import NOT_CONFIRMED
from bimac.step import Outcome, Result, Step


@dataclass(frozen=True)
class Say:
    words: str
    outcome: Outcome | None = None
    """The request's, if nothing more is going to be done."""
    must_be_heard: bool = False


@dataclass(frozen=True)
class Ask:
    """The request ends here. The next one may be the answer."""

    words: str


@dataclass
class Confirm:
    """A read-back. Nothing happens unless the driver accepts it."""

    words: str
    refusal: Result | None = NOT_CONFIRMED

    def accept(self) -> None:
        self.refusal = None


@dataclass(frozen=True)
class Finished:
    """A step is on record. The driver lets what was said sound to its end, since a tap stops the rest."""

    step: Step


Event = Say | Ask | Confirm | Finished
