"""What a signature allows for one request. The model only ranks these options, so every call is valid."""

import re
from dataclasses import dataclass, field
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from bimac.language import HAN
from bimac.parsing.joints import joints
from bimac.parsing.recipients import email_addresses, phone_numbers
from bimac.parsing.words import LETTER, Parser, Span, Words
from bimac.skills.signature import Argument, Choice, Number, Query, Recipient, Said, Seen, Value, Whole

# Options that are not spans. Each has an output row in the adapter, as a choice's options do.
UNSAID = "unsaid"
IMPLIED = "implied"
SEEN = "seen"
ONE_STEP = "one_step"

REFERENT = "this"
LAST_STEP = "then"
CONTACT_WORDS = 5
CONTACT_WORD = re.compile(rf"[{HAN}.-]|{LETTER}+(?:'{LETTER}+)*")

Spans = NDArray[np.intp]
"""Rows of (first word, word after the last)."""


@dataclass(frozen=True)
class Slot:
    """One position after the functional token, at which the model picks one option."""

    name: str
    cue: str
    """Names the input row, which is shared by all arguments of a kind."""
    named: tuple[str, ...]
    spans: Spans
    parsed: dict[Span, Value] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.named) + len(self.spans)

    def __getitem__(self, index: int) -> str | Span:
        if index < len(self.named):
            return self.named[index]
        return Span(*self.spans[index - len(self.named)].tolist())


def slots(argument: Argument, words: Words) -> list[Slot]:
    name = argument.name
    match argument:
        case Whole() | Seen():
            return []
        case Said():
            return [Slot(name, "said", (UNSAID,), _phrases(words))]
        case Query():
            phrases = _phrases(words)
            return [
                Slot(name, "said", (UNSAID,), phrases),
                Slot(REFERENT, "referent", (UNSAID, IMPLIED), phrases),
            ]
        case Number():
            parsed = _parse(argument.parser, words)
            return [Slot(name, "number", (UNSAID,), _array(list(parsed)), parsed)]
        case Recipient():
            parsed = _parse(argument.parser, words)
            return [Slot(name, "recipient", (UNSAID,), _array([*parsed, *_contact_names(words)]), parsed)]
        case Choice():
            parsed = _parse(argument.parser, words) if argument.parser else {}
            named = tuple(option or UNSAID for option in argument.options) + (
                (SEEN,) if argument.poll else ()
            )
            return [Slot(name, "choice", named, _array(list(parsed)), parsed)]
        case _:
            assert_never(argument)


def last_step_slot(words: Words) -> Slot:
    """It has no position of its own: the end of the request points, so that one step costs no more."""
    return Slot(LAST_STEP, "", (ONE_STEP,), _array([Span(joint.end, len(words)) for joint in joints(words)]))


def _array(spans: list[Span]) -> Spans:
    return np.array(spans, np.intp).reshape(-1, 2)


def _parse(parser: Parser, words: Words) -> dict[Span, Value]:
    return {words.covering(found.characters): found.value for found in parser(words.folded)}


def _phrases(words: Words) -> Spans:
    """Every run of words that neither starts nor ends with punctuation."""
    solid = np.flatnonzero([any(map(str.isalnum, word)) or word in "$£€¥%#" for word in words])
    first, last = np.triu_indices(len(solid))
    return np.stack([solid[first], solid[last] + 1], axis=1)


def _contact_names(words: Words) -> list[Span]:
    """Short runs of letters that are no part of a number or an address."""
    taken = [*_parse(phone_numbers, words), *_parse(email_addresses, words)]
    usable = [
        bool(CONTACT_WORD.fullmatch(word)) and not any(start <= index < end for start, end in taken)
        for index, word in enumerate(words)
    ]
    phrases = _phrases(words)
    short = phrases[phrases[:, 1] - phrases[:, 0] <= CONTACT_WORDS]
    return [Span(start, end) for start, end in short.tolist() if all(usable[start:end])]
