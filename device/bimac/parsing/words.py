"""A request cut into words. In Chinese each character is one."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

from bimac.errors import InputError
from bimac.language import HAN, simplified

MAX_CHARACTERS = 500
LETTER = rf"[^\W\d_{HAN}]"
EMAIL = r"[a-z0-9_][a-z0-9_%+-]*(?:[.'][a-z0-9_%+-]+)*@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}"
WORD = re.compile(rf"{EMAIL}|\d+(?:[-.,:]\d+)*|{LETTER}+(?:'{LETTER}+)*|\S")


class Span(NamedTuple):
    """A half-open range, of characters or of words."""

    start: int
    end: int

    def overlap(self, other: "Span") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))


class Found(NamedTuple):
    """A value, and the characters that spell it."""

    characters: Span
    value: str | int


Parser = Callable[[str], Iterator[Found]]
"""Reads folded text."""


def checked_text(text: str) -> str:
    """A request as one line of valid Unicode, within the limit."""
    if len(text := text.strip()) > MAX_CHARACTERS:
        raise InputError(f"the request has {len(text)} characters; the limit is {MAX_CHARACTERS}")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError("the request is not valid UTF-8 text") from error
    return " ".join(text.split())


def fold(text: str) -> str:
    """Lower case, half width and Simplified. Each character keeps its place, so spans carry over."""
    return "".join(_fold_character(character) for character in text)


@lru_cache(8192)
def _fold_character(character: str) -> str:
    if unicodedata.category(character) in ("Cc", "Cf", "Cs"):
        return " "
    folded = unicodedata.normalize("NFKC", character).lower().translate(str.maketrans("’‘‐–—", "''---"))
    if not folded.isascii():
        folded = simplified(folded)
    return folded if len(folded) == 1 else character


def singulars(name: str) -> list[str]:
    """The name itself, then what it would be if its ending were a plural or a Chinese diminutive."""
    endings = {"s": "", "es": "", "ies": "y", "[子咪儿]": ""}
    return list(
        dict.fromkeys([name, *(re.sub(f"{ending}$", stem, name) for ending, stem in endings.items())])
    )


@dataclass(frozen=True)
class Words:
    text: str
    folded: str
    characters: tuple[Span, ...]

    @classmethod
    def of(cls, text: str) -> Self:
        folded = fold(text)
        return cls(text, folded, tuple(Span(*match.span()) for match in WORD.finditer(folded)))

    def __len__(self) -> int:
        return len(self.characters)

    def __iter__(self) -> Iterator[str]:
        return (self.folded[start:end] for start, end in self.characters)

    def covering(self, characters: Span) -> Span:
        """The words that some characters fall in."""
        touched = [index for index, word in enumerate(self.characters) if word.overlap(characters)]
        return Span(touched[0], touched[-1] + 1)

    def extent(self, words: Span) -> Span:
        """The characters that some words take up."""
        return Span(self.characters[words.start].start, self.characters[words.end - 1].end)

    def quote(self, words: Span) -> str:
        """Some words exactly as they were given."""
        return self.text[slice(*self.extent(words))]
