"""What a skill is, and the three ways in which it can answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

from bimac.language import Text
from bimac.skills.context import Context
from bimac.skills.signature import Argument, Value

Args = Mapping[str, Value]


class Outcome(StrEnum):
    DONE = auto()
    HANDED_OFF = auto()
    QUEUED = auto()
    FAILED = auto()
    UNKNOWN = auto()
    CANCELLED = auto()
    NOT_UNDERSTOOD = auto()


@dataclass(frozen=True)
class Check:
    """How a fresh photo would show that a switch has worked."""

    question: str
    """In English. Empty if the skill cannot say."""
    expected: bool
    is_owners: bool = False
    """The owner wants it every time, and not only when a request asks for it."""
    retry: "Callable[[], Result] | None" = None
    """Only where doing it twice is harmless."""
    holds_until: float | None = None
    """By `time.monotonic`. After that, a photo proves nothing."""


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    reply: Text
    link: str = ""
    """What now waits on the phone page."""
    message: str | None = None
    """The key of the message that it put in the outbox."""
    secret: str = ""
    """A part of the reply that is spoken, but never stored or logged."""
    content: str | None = None
    """What a later step can send or note, where that is not the reply."""
    made: tuple[str, int] | None = None
    """The table and id of a row that a correction replaces."""
    check: Check | None = None

    @property
    def went_well(self) -> bool:
        return self.outcome in (Outcome.DONE, Outcome.HANDED_OFF, Outcome.QUEUED)


@dataclass(frozen=True)
class Proposal:
    """`carry_out` holds the very values that were read back, and runs only after a confirmation."""

    read_back: Text
    carry_out: Callable[[], Result]
    needs_tap: bool = True
    """False where it is harmless, or the owner has allowed it. It is then carried out at once."""


@dataclass(frozen=True)
class Missing:
    """An argument has to be asked for."""

    question: Text
    argument: str
    read_answer: Callable[[str, str], Value | None]
    """From the next transcript and the skill that it was routed to. None if it is a new request instead."""


Step = Result | Proposal | Missing


@dataclass(frozen=True)
class Skill:
    name: str
    arguments: tuple[Argument, ...]
    examples: tuple[str, ...]
    act: Callable[[Args, Context], Step]
    confirms: bool = False
    """It reaches other people or things, and so answers with a `Proposal`."""
    needs_photo: bool = False
    ignores_photo: bool = False
    """It does the same whatever is in view, so it need not wait for the glance."""
    rehearses: bool = False
    """Its `act` changes nothing by itself, so a plan can try it before any step starts."""
    informs: bool = False
    """A later step can send or note its result."""
    purpose: Text | None = None
    """Finishes "Do you want me to ...?"."""
    refine: Callable[[Args, frozenset[str]], Args] = lambda args, seen: args
    """Corrects the model's values by what the skill knows. `seen` names those that came from the photo."""


def sentence(words: Value, stop: str = ".") -> str:
    """End with a full stop, unless the words bring their own."""
    text = str(words)
    return text if text.endswith(tuple(".!?。！？")) else text + stop
