"""Finding a saved routine by its name, or by what it means."""

import re
from collections.abc import Sequence

from bimac.language import Text
from bimac.parsing.words import Words, fold
from bimac.skills.skill import Context, Missing
from bimac.store.routines import Routine

PADDING = re.compile(
    r"^(?:(?:(?:run|do|start|it's|time for|call it|name it|the|my|our) )+|(?:运行|执行|开始|就?叫做?|我的)+)"
    r"|(?: (?:routine|one|time|please|now))+$|(?:的?(?:流程|模式|那套|那个|时间)|吧)+$"
)
PARAPHRASE, CLEAR_LEAD = 0.55, 0.05  # cosines


def bare(name: str) -> str:
    words = " ".join(word for word in Words.of(name) if word[0].isalnum())
    plain = re.sub(r"(?<=[^ -~]) | (?=[^ -~])", "", words)
    return PADDING.sub("", plain) or plain


def named(words: str, routines: Sequence[Routine]) -> Routine | None:
    return next((routine for routine in routines if bare(routine.name) == bare(words)), None)


def find_routine(words: str, routines: Sequence[Routine], context: Context) -> Routine | None:
    """None too if two are about as near."""
    if not routines or not bare(words):
        return None
    if routine := named(words, routines):
        return routine
    wanted = context.lexicon.embed(bare(words))

    def likeness(routine: Routine) -> float:
        steps = ", ".join(step.words for step in routine.steps)
        return max(float(wanted @ context.lexicon.embed(text)) for text in (bare(routine.name), steps))

    best, *others = sorted(routines, key=likeness, reverse=True)
    return (
        best
        if likeness(best) >= max([PARAPHRASE, *(likeness(other) + CLEAR_LEAD for other in others)])
        else None
    )


def ask_for_name(question: Text) -> Missing:
    def read_name(transcript: str, routed: str) -> str | None:
        """A name can sound like any request, so only its length tells it from one."""
        name = PADDING.sub("", fold(transcript).strip(" .。!"))
        return name if 0 < len(Words.of(name)) <= (3 if name.isascii() else 6) else None

    return Missing(question, "name", read_name)
