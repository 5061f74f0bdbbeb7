"""Finding a saved routine by its name, or by what it means."""

import re
from collections.abc import Sequence
from functools import lru_cache

from bimac.language import Text
from bimac.parsing.words import Words, fold
from bimac.skills.skill import Context, Missing
from bimac.store.meanings import Meaning
from bimac.store.routines import Routine

PADDING = re.compile(
    r"^(?:(?:(?:run|do|start|it's|time for|call it|name it|the|my|our) )+|(?:运行|执行|开始|就?叫做?|我的)+)"
    r"|(?: (?:routine|one|time|please|now))+$|(?:的?(?:流程|模式|那套|那个|时间)|吧)+$"
)
PARAPHRASE, CLEAR_LEAD = 0.55, 0.05  # cosines


@lru_cache(1024)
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
    cosines = likeness(words, context)
    scores = {each.id: max(cosines.get(each.id, [0])) for each in routines}
    best, *others = sorted(routines, key=lambda each: scores[each.id], reverse=True)
    least = max([PARAPHRASE, *(scores[other.id] + CLEAR_LEAD for other in others)])
    return best if scores[best.id] >= least else None


def likeness(words: str, context: Context) -> dict[int, list[float]]:
    """By each routine's id, the cosines of some words to its name and to its steps."""
    store, embed = context.store, context.lexicon.embed

    def meaning_of(routine: Routine) -> Meaning:
        return "", [embed(bare(routine.name)), embed(", ".join(step.words for step in routine.steps))]

    ids, _, embeddings = store.meanings.of(store.routines, meaning_of)
    cosines = embeddings.reshape(len(ids), 2, -1) @ embed(bare(words)) if ids else embeddings
    return dict(zip(ids, cosines.tolist(), strict=True))


def ask_for_name(question: Text) -> Missing:
    def read_name(transcript: str, routed: str) -> str | None:
        """A name can sound like any request, so only its length tells it from one."""
        name = PADDING.sub("", fold(transcript).strip(" .。!"))
        return name if 0 < len(Words.of(name)) <= (3 if name.isascii() else 6) else None

    return Missing(question, "name", read_name)
