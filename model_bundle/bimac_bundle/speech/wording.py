"""One request in two forms: as a person says it, and as it should be written down."""

import random
import re
from collections.abc import Callable

from bimac.language import Language, Text, language_of, simplified
from bimac.parsing.recipients import email_addresses, phone_numbers
from bimac.parsing.speakable import speakable
from bimac.parsing.words import Span, fold

SHORTEST_SPELLED = 7  # digits; a shorter number is read as one
DIGITS = Text("zero one two three four five six seven eight nine", "零 幺 二 三 四 五 六 七 八 九")
OTHER_NAMES = {"zero": "oh", "幺": "一"}
SYMBOLS = {
    "@": Text(" at ", "艾特"),
    ".": Text(" dot ", "点"),
    "_": Text(" underscore ", "下划线"),
    "-": Text(" dash ", "杠"),
}


def as_written(text: str) -> str:
    """Simplified, with each phone number as bare digits and each address as it is typed."""
    return _rewritten(simplified(text), str, str)


def as_spoken(text: str, rng: random.Random) -> str:
    language = language_of(text)

    def address(written: str) -> str:
        named = "".join(SYMBOLS[each][language] if each in SYMBOLS else each for each in written)
        return re.sub(r"\d+", lambda digits: f" {_named(digits[0], language, {})} ", named)

    spoken = _rewritten(simplified(text), lambda number: _dictated(number, language, rng), address)
    return speakable(spoken, language)


def _rewritten(text: str, number: Callable[[str], str], address: Callable[[str], str]) -> str:
    changes = {found.characters: address(str(found.value)) for found in email_addresses(fold(text))}
    for characters, value in phone_numbers(fold(text)):
        if len(digits := re.sub(r"[^\d+]", "", str(value))) >= SHORTEST_SPELLED:
            changes[characters] = number(digits)
    limit = len(text)
    for start, end in sorted(changes, key=lambda span: (-span.end, span.start)):
        if end <= limit:  # Of two readings, the longer stands.
            text, limit = text[:start] + changes[Span(start, end)] + text[end:], start
    return text


def _dictated(number: str, language: Language, rng: random.Random) -> str:
    """Digit by digit, in one breath or in groups."""
    names, digits = OTHER_NAMES if rng.random() < 0.35 else {}, number.removeprefix("+")
    groups = (
        [digits[:-8], digits[-8:-4], digits[-4:]]
        if len(digits) > 10
        else [digits[:3], digits[3:6], digits[6:]]
    )
    words = [_named(group, language, names) for group in (groups if rng.random() < 0.4 else [digits])]
    said = Text("plus ", "加")[language] * (digits != number) + Text(", ", "，")[language].join(words)
    return re.sub(r"\b(\w+) \1\b", r"double \1", said) if rng.random() < 0.1 else said


def _named(digits: str, language: Language, other_names: dict[str, str]) -> str:
    names = [DIGITS[language].split()[int(digit)] for digit in digits]
    return Text(" ", "")[language].join(other_names.get(name, name) for name in names)
