"""Finding the lines of a label, a receipt or a notice that hold one of its fields."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile

from bimac.language import STOPS, Text, sentences
from bimac.parsing.printed_dates import ANY_DATE
from bimac.parsing.words import fold
from bimac.skills.shared.lookup import load_guidance

NEVER = "(?!)"
LINES_BELOW = 2
SECOND_LIST = "^(?:(?:inactive|other) ingredients|also contains|辅料)"
HEADING = re.compile(r"[【\[]|[^,，、:：(（]{2,25}[:：]")


@dataclass(frozen=True)
class Field:
    """`guidance/print.toml` explains these."""

    name: Text
    labels: list[str] = field(default_factory=list)
    unless: str = NEVER
    value: str = ""
    bare: str = NEVER
    every: bool = False
    narrow: bool = False
    last_until: str = ""


@dataclass(frozen=True)
class Guidance:
    alike: list[str]
    fields: dict[str, Field]
    values: dict[str, str]


@cache
def guidance() -> Guidance:
    return load_guidance("print.toml", Guidance)


def search(pattern: str, text: str) -> re.Match[str] | None:
    """In the folded text. `<name>` stands for a kind of value."""
    values = guidance().values | {"date": ANY_DATE}
    return re.search(re.sub(r"<(\w+)>", lambda name: f"(?:{values[name[1]]})", pattern), fold(text))


def statements(passages: Sequence[str]) -> list[str]:
    """Each sentence, or row of a table. "Exp. 12" and "No. 4" are not cut in two."""
    found: list[str] = []
    for passage in passages:
        for index, part in enumerate(sentences(passage)):
            if index and re.search(r"(?i)\b(?:exp|no|wt|tel|approx|max|min|fl|\d)\.$", found[-1]):
                found[-1] += f" {part}"
            else:
                found.append(part.strip())
    return found


def with_value(lines: Sequence[str], index: int, value: str, start: int = 0) -> str:
    """A line that has a value after `start`. A mere heading is given the lines below it, up to its value."""
    if search(value, lines[index][start:]):
        return lines[index]
    for end in range(index + 1, min(index + LINES_BELOW + 1, len(lines))):
        if lines[end - 1].endswith(tuple(STOPS)) or HEADING.match(lines[end]):
            break
        if found := search(value, lines[end]):
            # Words before the value would be a label of its own.
            is_labelled = sum(map(str.isalpha, lines[end][: found.start()])) > 3
            return "" if is_labelled else " ".join(lines[index : end + 1])
    return ""


def labelled(wanted: Field, lines: Sequence[str]) -> list[str]:
    """The lines that have the field's label, and its value."""
    if wanted.last_until:
        above = list(takewhile(lambda line: not search(wanted.last_until, line), lines))
        return (_labelled(wanted, above) or _labelled(wanted, lines))[-1:]
    return _labelled(wanted, lines)


def bare(wanted: Field, lines: Sequence[str]) -> list[str]:
    return [line for line in lines if search(wanted.bare, line)]


def ingredients_in(passages: Sequence[str]) -> str:
    """The list with its heading. It ends at a full stop, or at the next heading."""
    wanted, lines = guidance().fields["ingredients"], statements(passages)
    for index, line in enumerate(lines):
        if (label := search(wanted.labels[0], line)) and not search(wanted.unless, line[: label.end() + 2]):
            found = [line if label.start() < len("active ") + 1 else line[label.start() :]]
            for below in lines[index + 1 :]:
                is_begun = any(map(str.isalpha, " ".join(found)[label.end() - label.start() :]))
                is_more = re.search("[,，、]", below) or found[-1].endswith(tuple(",，、"))
                has_ended = (
                    found[-1].endswith(tuple(STOPS)) or HEADING.match(below) or (is_begun and not is_more)
                )
                if has_ended and not search(SECOND_LIST, below):
                    break
                found.append(below)
            if any(map(str.isalpha, re.sub(wanted.labels[0], "", fold(" ".join(found))).removeprefix("表"))):
                return " ".join(found).replace("。 ", "。")
    return ""


def _labelled(wanted: Field, lines: Sequence[str]) -> list[str]:
    for label in wanted.labels:
        found = [
            with_value(lines, index, wanted.value, 0 if wanted.every else match.start())
            for index, line in enumerate(lines)
            if (match := search(label, line)) and not search(wanted.unless, line)
        ]
        # A heading may have brought along a line that is found in its own right too.
        if found := [each for at, each in enumerate(found) if each and not (at and each in found[at - 1])]:
            return found
    return []
