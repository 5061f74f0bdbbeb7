"""A step: the one value that is decided, run, stored, corrected, saved in a routine, held and shown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from bimac.language import Text

Value = str | int


class Outcome(StrEnum):
    """Least finished first."""

    UNKNOWN = auto()
    FAILED = auto()
    NOT_UNDERSTOOD = auto()
    CANCELLED = auto()
    QUEUED = auto()
    HANDED_OFF = auto()
    DONE = auto()

    @property
    def went_well(self) -> bool:
        return self in (Outcome.DONE, Outcome.HANDED_OFF, Outcome.QUEUED)


def least_finished(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=list(Outcome).index)


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    reply: Text
    link: str = ""
    """What now waits on the phone page."""
    secret: str = ""
    """A part of the reply that is spoken, but never stored or logged."""
    content: str | None = None
    """What a later step can send or note, where that is not the reply."""
    made: tuple[str, int] | None = None
    """What a correction takes back: a table and the id of a row, unless the skill has its own way."""
    rest: str | None = None
    """Of a text that was read out, what is left for "go on"."""

    def without_secret(self) -> "Result":
        if not self.secret:
            return self
        en, zh = (words.replace(self.secret, "…") for words in (self.reply.en, self.reply.zh))
        return replace(self, reply=Text(en, zh), secret="", content="", rest=None)


class Source(StrEnum):
    UNSAID = auto()
    SAID = auto()
    SEEN = auto()
    GIVEN = auto()
    """By the owner, in an answer or a correction."""
    RESULT = auto()
    """Of an earlier step."""


@dataclass(frozen=True)
class Arg:
    value: Value
    source: Source = Source.UNSAID
    quote: str = ""
    """The part of the step's words that gave the value, if any did."""
    is_unclear: bool = False
    """It was heard so poorly that it is asked for again."""


class Status(StrEnum):
    WAITING = auto()
    ASKED = auto()
    """Its question has had no answer."""
    READ_BACK = auto()
    """Its read-back has had no answer."""
    HELD = auto()
    """It was handed to a watch."""
    RUNNING = auto()
    ENDED = auto()


@dataclass(frozen=True)
class Step:
    skill: str
    """Empty for words that have yet to be understood."""
    args: dict[str, Arg] = field(default_factory=dict)
    words: str = ""
    """As they were said, with any corrections written in."""
    status: Status = Status.WAITING
    result: Result | None = None

    confidence: float = 1.0
    doubts: tuple["Step", ...] = ()
    """What may have been meant. The owner is asked, and nothing is done."""
    is_echo: bool = False
    """It is such a doubt, and the question is whether its words were heard right."""
    confirmed: str = ""
    """The terms that the owner agreed to."""
    ran_at: float = 0
    """When it took effect, or may have. Such a step never runs again."""
    undone_at: float = 0

    is_earlier: bool = False
    """It belongs to the request that this one follows up, and is here for its result."""
    is_unfolded: bool = False
    """It runs a routine, whose steps follow it."""
    correction: str = ""
    """The words that last changed it."""
    replaces: "Step | None" = None
    """What ran before that correction."""
    edited_from: str = ""
    """In a routine, the words before they were rewritten on the page."""
    details: dict[str, Arg] = field(default_factory=dict)
    """What else the model picked out of the words, beside the call."""

    @property
    def values(self) -> dict[str, Value]:
        return {name: arg.value for name, arg in self.args.items()}

    @property
    def is_in_doubt(self) -> bool:
        return bool(self.doubts) or any(arg.is_unclear for arg in self.args.values())

    def detail(self, name: str) -> Value:
        return self.details[name].value if name in self.details else ""

    @property
    def outcome(self) -> Outcome:
        if self.status is Status.HELD:
            return Outcome.DONE
        return self.result.outcome if self.result else Outcome.CANCELLED

    def args_from(self, source: Source) -> dict[str, Arg]:
        return {name: arg for name, arg in self.args.items() if arg.source is source}

    def owners_args(self) -> dict[str, Arg]:
        """Those that hold whatever is in view and whatever ran before."""
        said = {name: arg for name, arg in self.args_from(Source.SAID).items() if arg.quote}
        return said | self.args_from(Source.GIVEN)

    def with_args(self, args: Mapping[str, Arg]) -> "Step":
        return replace(self, args={**self.args, **args})

    def waiting(self) -> "Step":
        """As if it had never been tried."""
        return replace(self, status=Status.WAITING, result=None, confirmed="", ran_at=0, is_earlier=False)
