"""The new words in a correction, and the old words that they could take the place of."""

import re
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from bimac.parsing.joints import CONDITION
from bimac.parsing.numbers import NUMBER
from bimac.parsing.recipients import email_addresses, phone_numbers
from bimac.parsing.words import Span, Words, fold

# The first kind says that what was done is wrong. The second may only be a way to start speaking.
REJECTS = re.compile(r"(?:no|nope|not|change)\b(?! one\b)|不[对是,]|[说搞]?错了|把.+[改换][成为到]")
HESITATES = re.compile(r"(?:actually|wait|sorry|oops)\b|等等|改|换")
FRAME = re.compile(
    r"(?:(?:(?:no|nope|actually|wait|sorry|oops|oh|hang on|hold on|that's wrong|not quite|scratch that"
    r"|my mistake|on second thoughts?)\b|不对|不是?(?=[,不])|[说搞]?错了"
    r"|等等|等一下|慢着|哎呀|抱歉|算了)[,.!。 ]*)*"
    r"(?:(?:(?:better |can you )?make (?:it|that)|i (?:meant|mean|said)|(?:change|switch) (?:it|that) to"
    r"|(?:it|that)(?:'s| is| was| should be)|let's say|go with) "
    r"|(?:帮我)?[改换][成为到]|我说的是|我是说|(?:应该|还)?是)?"
    r"(?P<rest>.*?)(?:,? instead|,? please|吧)?[.!?。 ]*",
    re.DOTALL,
)
SWAPS = [
    re.compile(r"(?:not |不是)(?P<old>.+?)(?:,? but |, ?(?:it's |而?是)?|而?是)(?P<new>.+)"),
    re.compile(r"(?P<new>.+?)(?:,? not |,不是)(?P<old>.+)"),
    re.compile(r"(?:change |replace |把)(?P<old>.+?)(?: to | with |[改换][成为到])(?P<new>.+)"),
]
SHORTEST_PHONE_NUMBER = 7


def _matches(pattern: str) -> Callable[[str], Iterable[tuple[int, int]]]:
    return lambda text: (found.span() for found in re.finditer(pattern, text))


KINDS: dict[str, Callable[[str], Iterable[tuple[int, int]]]] = {
    "address": lambda text: (span for span, _ in email_addresses(text)),
    "phone": lambda text: (
        span for span, value in phone_numbers(text) if len(str(value)) >= SHORTEST_PHONE_NUMBER
    ),
    "day": _matches(
        r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|tonight)\b"
        r"|(?:星期|周|礼拜)[一二三四五六日天]|[今明昨后前]天"
    ),
    "month": _matches(
        r"\b(?:january|february|march|april|may|june|july|august|(?:septem|octo|novem|decem)ber)\b"
    ),
    "hour": _matches(rf"{NUMBER}点(?:[半钟整]|{NUMBER}分?)?"),
    "number": _matches(rf"{NUMBER}(?:[: ]{NUMBER}|st|nd|rd|th)?(?![起下些样定直])"),
}


class Amendment(NamedTuple):
    new: str
    """The correction without its frame, such as "No, make it"."""
    swap: tuple[str, str] | None
    """The old words and the new, as in "not Monday, Tuesday"."""

    @property
    def is_condition(self) -> bool:
        return bool(CONDITION.match(fold(self.new))) or fold(self.new).endswith("的时候")


def read_amendment(correction: str) -> Amendment:
    frame = FRAME.fullmatch(fold(correction))
    assert frame  # Each of its parts is optional.
    new = correction[slice(*frame.span("rest"))]
    found = next(filter(None, (swap.fullmatch(fold(new)) for swap in SWAPS)), None)
    return Amendment(new, (new[slice(*found.span("old"))], new[slice(*found.span("new"))]) if found else None)


def occurrences(part: str, text: str) -> list[Span]:
    """As whole words."""
    return [
        Span(*found.span())
        for found in re.finditer(rf"(?<![a-z0-9]){re.escape(fold(part))}(?![a-z0-9])", fold(text))
    ]


def counterparts(new: str, text: str) -> list[Span]:
    """The likest runs of `text` that begin and end as `new` does. A day is like any day, and so on."""
    keys, units = [key for key, _ in _units(new)], _units(text)
    scores = {
        Span(units[first][1].start, units[last][1].end): SequenceMatcher(
            None, keys, [key for key, _ in units[first : last + 1]]
        ).ratio()
        for first in range(len(units))
        for last in range(first, min(first + 2 * len(keys) - 1, len(units)))
        if (units[first][0], units[last][0]) == (keys[0], keys[-1])
    }
    best = max(scores.values(), default=0)
    return [span for span, score in scores.items() if score == best >= 0.5]


def lookalikes(new: str, text: str) -> list[Span]:
    """The runs of `text` that are as long as `new`, and begin or end as it does. The last comes first."""
    keys, units = [key for key, _ in _units(new)], _units(text)
    runs = zip(units, units[len(keys) - 1 :], strict=False) if len(keys) > 1 else ()
    return [
        Span(first[1].start, last[1].end)
        for first, last in runs
        if first[0] == keys[0] or last[0] == keys[-1]
    ][::-1]


def is_value(words: str) -> bool:
    return any(key.startswith("<") for key, _ in _units(words))


def _units(text: str) -> list[tuple[str, Span]]:
    """Its words, but with each value as one unit that is named for its kind."""
    rest, units = fold(text), []
    for kind, find in KINDS.items():
        for start, end in list(find(rest)):
            units.append((f"<{kind}>", Span(start, end)))
            rest = rest[:start] + " " * (end - start) + rest[end:]  # The 二 of 周二 is no part of a number.
    words = Words.of(rest)
    return sorted([*units, *zip(words, words.characters, strict=True)], key=lambda unit: unit[1])
