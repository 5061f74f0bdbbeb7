"""Phone numbers and email addresses, written or spoken."""

import re
from collections.abc import Iterator

from bimac.parsing.words import EMAIL, Found, Span

SHORTEST_NUMBER, FULL_NUMBER, LONGEST_NUMBER = 3, 10, 15

DIGIT_NAMES = {
    name: str(digit)
    for digit, names in enumerate(
        [
            "zero oh 零 〇",
            "one 一 幺",
            "two 二",
            "three 三",
            "four 四",
            "five 五",
            "six 六",
            "seven 七",
            "eight 八",
            "nine 九",
        ]
    )
    for name in names.split()
}
_NAME = "|".join(DIGIT_NAMES)
WRITTEN_NUMBER = re.compile(r"(?<![a-z\d])\+?(?:\(\d+\) ?)?\d+(?:(?:[-.]|,? | - | ?\(\d+\) ?|,)\d+)*")
TIMES = {"": 1, "double": 2, "triple": 3}
SPOKEN_DIGIT = re.compile(rf"(?:(double|triple) )?({_NAME})")
SPOKEN_NUMBER = re.compile(
    rf"(?<![a-z]){SPOKEN_DIGIT.pattern}(?:[-, ]*{SPOKEN_DIGIT.pattern}){{4,}}(?![a-z])"
)

_LOCAL_PART = r"[a-z0-9_]+(?:(?:[-._]| dot | underscore )[a-z0-9]+)*"
_DOMAIN = r"[a-z0-9-]+(?:(?:\.| dot | ?点 ?)[a-z0-9-]+)*(?:\.| dot | ?点 ?)[a-z]{2,}"
EMAIL_ADDRESS = re.compile(
    rf"{EMAIL}|(?<![a-z0-9]){_LOCAL_PART}(?: at | ?艾特 ?| ?@ ?){_DOMAIN}(?![a-z0-9@])"
)
SPOKEN_SYMBOLS = {" dot ": ".", "点": ".", " underscore ": "_", " at ": "@", "艾特": "@", " ": ""}


def phone_numbers(text: str) -> Iterator[Found]:
    """Whole numbers only, so that no digit can be dropped.

    After a full-length number and a space, more digits may be something else: both readings are offered.
    """
    addresses = [found.characters for found in email_addresses(text)]
    for match in WRITTEN_NUMBER.finditer(text):
        gaps = [gap.start() for gap in re.finditer(",? |,", match[0])]
        readings = [match[0][:gap] for gap in gaps if _digits(match[0][:gap]) >= FULL_NUMBER]
        for number in (*readings, match[0]):
            characters = Span(match.start(), match.start() + len(number))
            if SHORTEST_NUMBER <= _digits(number) <= LONGEST_NUMBER and not any(
                map(characters.overlap, addresses)
            ):
                yield Found(characters, number.replace(",", ""))
    for match in SPOKEN_NUMBER.finditer(text):
        number = "".join(DIGIT_NAMES[name] * TIMES[times] for times, name in SPOKEN_DIGIT.findall(match[0]))
        if len(number) <= LONGEST_NUMBER:
            yield Found(Span(*match.span()), number)


def email_addresses(text: str) -> Iterator[Found]:
    for match in EMAIL_ADDRESS.finditer(text):
        address = match[0]
        for spoken, symbol in SPOKEN_SYMBOLS.items():
            address = address.replace(spoken, symbol)
        yield Found(Span(*match.span()), address)


def _digits(text: str) -> int:
    return sum(map(str.isdecimal, text))
