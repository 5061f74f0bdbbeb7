"""The kinds of argument a skill can take. Each says where its value may come from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bimac.models.questions import Glance as Glance, Poll as Poll, Question as Question
from bimac.parsing.words import Parser
from bimac.step import Value as Value

PLACEHOLDER = re.compile(r"\{(\w+)\}")
"""Where a `Said` argument goes in an example."""

# Where the glance's name may be only a brand, this gets the kind of thing.
OBJECT = Question("What kind of object is it?", lead="It is")


@dataclass(frozen=True)
class Said:
    """A span of the request, or else what was seen."""

    name: str
    else_seen: Glance | Question | None = None
    else_result: bool = False
    """In a plan, an earlier step's result comes before what was seen."""


@dataclass(frozen=True)
class Seen:
    """The name of what is in the photo."""

    name: str


@dataclass(frozen=True)
class Whole:
    """The whole request, and after it what was seen."""

    name: str
    and_seen: Glance | None = None


@dataclass(frozen=True)
class Query:
    """A span of the request, in which "this" is replaced by the name of what was seen."""

    name: str


@dataclass(frozen=True)
class Number:
    """One of the numbers that `parser` found."""

    name: str
    parser: Parser
    default: Value = ""


@dataclass(frozen=True)
class Recipient:
    """One of the addresses that `parser` found, or a few words that name a contact."""

    name: str
    parser: Parser


@dataclass(frozen=True)
class Choice:
    """One of `options`, or a number that `parser` found. With a `poll`, the photo may settle it."""

    name: str
    options: tuple[str, ...]
    parser: Parser | None = None
    poll: Poll | None = None


Argument = Said | Seen | Whole | Query | Number | Recipient | Choice


REFERS_TO = Choice("refers_to", ("", "photo", "result", "deed"))
"""What the words around a dictation point at: the photo, an earlier step's result, or that it was done."""
CONTINUES = Choice("continues", ("", "earlier"))
"""Whether a `Query`'s "it" is the last request's subject, and not what is in view."""


def focused_question(argument: Argument) -> Question | Poll | None:
    """What it may ask of the photo beyond the glance."""
    if isinstance(argument, Said) and isinstance(argument.else_seen, Question):
        return argument.else_seen
    return argument.poll if isinstance(argument, Choice) else None


def dictation(arguments: Iterable[Argument]) -> str | None:
    """The name of the one that holds a message or a note."""
    return next((each.name for each in arguments if isinstance(each, Said) and each.else_result), None)
