"""What a skill is, and the three ways in which it can answer."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from bimac.language import NOTHING, Text, sentence as sentence
from bimac.skills.context import Context as Context
from bimac.skills.signature import Argument, Query, Said
from bimac.step import Outcome as Outcome, Result as Result, Source, Step, Value

Args = Mapping[str, Value]
Understand = Callable[[Step], list[Step]]
"""From a step's words to the steps that they ask for. If it names a skill, that is kept."""


@dataclass(frozen=True)
class Check:
    """How a fresh photo would show that a switch has worked."""

    question: str
    """In English. Empty if the skill cannot say."""
    expected: bool
    is_owners: bool = False
    """The owner wants it every time, and not only when a request asks for it."""
    is_repeatable: bool = False
    """Switching a second time is harmless."""
    lasts: int = 0
    """After this many seconds, if any, a photo proves nothing."""


@dataclass(frozen=True)
class Proposal:
    """`carry_out` holds the very values that were read back. Nothing calls it before the runner's check."""

    read_back: Text
    carry_out: Callable[[], Result]
    needs_tap: bool = True
    """False where it is harmless, or the owner has allowed it."""
    check: Check | None = None
    terms: str = ""
    """What must not change between the tap and the deed. By default, the read-back."""


@dataclass(frozen=True)
class Missing:
    """An argument has to be asked for."""

    question: Text
    argument: str
    read_answer: Callable[[str, str], Value | None]
    """From the next transcript and the skill that it was routed to. None if it is a new request instead."""


Response = Result | Proposal | Missing


class Role(Enum):
    """The part that a skill plays in a conversation, which is all that the agent knows of it."""

    TASK = auto()
    QUESTION = auto()
    """About the photo. A tap is one with no words, and one that follows a switch checks it."""
    CONDITION = auto()
    """The step after it waits until its argument comes true."""
    ROUTINE = auto()
    FALLBACK = auto()
    CORRECTION = auto()
    REPEAT = auto()
    SAVING = auto()
    DISMISSAL = auto()
    """It is never taken for the answer to a question, which so lapses."""
    COURTESY = auto()
    ALARM = auto()
    """A call for help. No doubt, other step or open question comes before it, and mute does not hide it."""

    @property
    def is_about_another(self) -> bool:
        return self not in (Role.TASK, Role.QUESTION, Role.CONDITION, Role.ROUTINE, Role.ALARM)


def take_back_row(made: tuple[str, int], context: Context) -> bool:
    store = context.store
    return {**store.owners_data, store.undo.name: store.undo}[made[0]].take_back(made[1])


@dataclass(frozen=True)
class Skill:
    name: str
    arguments: tuple[Argument, ...]
    examples: tuple[str, ...]
    """Phrases in both languages. Until the adapter has been trained on it, its token is fitted from these."""
    act: Callable[[Args, Context], Response]
    details: tuple[Argument, ...] = ()
    """What else the model picks out of the words. The skill reads it, but it is no part of the call."""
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
    """Corrects the model's values by what the skill knows. `seen` names those that came from the photo.
    One that it leaves out is unsaid."""
    token: int | None = None
    """The N of `<nexa_N>`. Training takes the skills that have one."""
    role: Role = Role.TASK
    sells: str = ""
    """The kind of thing in view that makes "buy this" mean this shop."""
    claim: Callable[[Context, Understand], Step | None] | None = None
    """Takes over the context's step for a reason that the model cannot know, such as an owner's name."""
    unfold: Callable[[Context, Understand], Iterable[Step]] | None = None
    """Gives the steps that run in its place. A routine gives its own step first."""
    undoes_first: bool = False
    """A correction takes its deed back before doing the new one, since both change the same rows."""
    take_back: Callable[[tuple[str, int], Context], bool] = take_back_row
    """Undoes what a result `made`, and says whether that was still possible."""

    @property
    def slots(self) -> tuple[Argument, ...]:
        return self.arguments + self.details

    def rests_on_photo(self, step: Step) -> bool:
        """It is about something to be seen, which the words do not name."""
        seeable = {
            each.name
            for each in self.arguments
            if isinstance(each, Query) or (isinstance(each, Said) and each.else_seen)
        }
        return self.needs_photo or (bool(seeable) and seeable <= step.args_from(Source.SEEN).keys())


def done(en: str, zh: str, made: tuple[str, int] | None = None) -> Result:
    return Result(Outcome.DONE, Text(en, zh), made=made)


def failed(en: str, zh: str) -> Result:
    return Result(Outcome.FAILED, Text(en, zh))


def at_once(carry_out: Callable[[], Result]) -> Proposal:
    """For a deed that needs no tap and has no read-back."""
    return Proposal(NOTHING, carry_out, needs_tap=False)
