"""Questions that several skills ask, and how their answers are read."""

from collections.abc import Callable, Sequence

from bimac.language import NOTHING, Text, language_of
from bimac.parsing.durations import durations
from bimac.parsing.keywords import keywords
from bimac.parsing.numbers import ordinal
from bimac.parsing.sums import in_digits
from bimac.parsing.words import Parser, Words, fold
from bimac.skills.skill import Context, Missing
from bimac.step import Value

MOST_OFFERED = 4
# A bare name is no request, so the model files it under one of these.
BARE_NAME_ROUTES = {
    "none",
    "correct",
    "google_search",
    "translate",
    "recall",
    "instacart_shopping",
    "amazon_purchase",
}
SHORT = {"en": 4, "zh": 7}  # words


def may_answer(transcript: str, routed: str, skill: str) -> bool:
    """A few words can sound like any request. More are one, unless they fit none or the skill that asked."""
    return routed in ("none", "correct", skill) or len(Words.of(transcript)) <= SHORT[language_of(transcript)]


def not_made_out(words: str) -> Text:
    return Text(f'I couldn\'t make out "{words}".', f"我没听懂“{words}”。")


def ask_for_value(
    question: Text,
    argument: str,
    parser: Parser,
    context: Context,
    then: Callable[[Value], Value] = lambda value: value,
) -> Missing:
    def read(transcript: str, routed: str) -> Value | None:
        found = list(parser(fold(transcript)))
        return then(found[-1].value) if found and may_answer(transcript, routed, context.step.skill) else None

    words = context.unread(argument)
    return Missing((not_made_out(words) if words else NOTHING) + question, argument, read)


def ask_for_words(question: Text, argument: str, context: Context) -> Missing:
    def read(transcript: str, routed: str) -> str | None:
        is_bare = routed in BARE_NAME_ROUTES or routed == context.step.skill
        return (
            transcript.strip(" .!?。！？") or None
            if is_bare and may_answer(transcript, routed, context.step.skill)
            else None
        )

    return Missing(question, argument, read)


def ask_which(names: Sequence[str], argument: str, context: Context) -> Missing:
    """The answer is one of `names`, picked by its place or by words that only it has."""

    def read(transcript: str, routed: str) -> str | None:
        if not may_answer(transcript, routed, context.step.skill):
            return None
        said = fold(transcript)
        heard = keywords(said) | keywords(in_digits(said.removesuffix(".").removesuffix(" one")))
        shared = [len(heard & keywords(name)) for name in names]
        if (place := ordinal(said)) is not None and not any(durations(said)):
            return names[place] if place < len(names) else None
        return names[shared.index(max(shared))] if shared.count(max(shared)) == 1 else None

    offered, more = names[:MOST_OFFERED], len(names) > MOST_OFFERED
    question = Text(
        f"Which one: {', or '.join([*offered, *['another'] * more])}?",
        f"是哪一个：{'，还是'.join([*offered, *['别的'] * more])}？",
    )
    return Missing(question, argument, read)


def listed(parts: Sequence[str]) -> Text:
    *others, last = parts
    return (
        Text(f"{', '.join(others)} and {last}", f"{'、'.join(others)}和{last}")
        if others
        else Text(last, last)
    )
