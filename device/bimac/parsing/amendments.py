"""The old words that a correction's new words could take the place of."""

import re
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher

from bimac.parsing.numbers import NUMBER
from bimac.parsing.recipients import email_addresses, phone_numbers
from bimac.parsing.words import Span, Words, fold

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
