"""What a signature allows for one request. The model only ranks these options, so every call is valid."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from bimac.parsing.words import Span, Words
from bimac.skills.signature import Argument, Choice, Number, Query, Recipient, Said, Seen, Whole

# Options that are not spans. Each has an output row in the adapter, as a choice's options do.
UNSAID = "unsaid"
IMPLIED = "implied"
SEEN = "seen"

# Functional tokens that are no skill: "this, then that", and "this, but only when that".
THEN, WHEN = "then", "when"
PLANS = (THEN, WHEN)

REFERENT = "this"
JOINT = "joint"
LONGEST_JOINT = 8  # words

Spans = NDArray[np.intp]
"""Rows of (first word, word after the last)."""


@dataclass(frozen=True)
class Slot:
    """One position after the functional token, at which the model picks one option."""

    name: str
    named: tuple[str, ...]
    spans: Spans

    def __len__(self) -> int:
        return len(self.named) + len(self.spans)

    def __getitem__(self, index: int) -> str | Span:
        if index < len(self.named):
            return self.named[index]
        return Span(*self.spans[index - len(self.named)].tolist())


def slots(arguments: Iterable[Argument], words: Words) -> list[Slot]:
    """Any run of words that neither starts nor ends with punctuation can be pointed at."""
    solid = _solid(words)
    first, last = np.triu_indices(len(solid))
    phrases, found = np.stack([solid[first], solid[last] + 1], axis=1), []
    for argument in arguments:
        match argument:
            case Whole() | Seen():
                pass
            case Said(name) | Number(name) | Recipient(name):
                found.append(Slot(name, (UNSAID,), phrases))
            case Query(name):
                found += [Slot(name, (UNSAID,), phrases), Slot(REFERENT, (UNSAID, IMPLIED), phrases)]
            case Choice(name, options, parser, poll):
                named = (*(option or UNSAID for option in options), *([SEEN] if poll else []))
                found.append(Slot(name, named, phrases if parser else phrases[:0]))
            case _:
                assert_never(argument)
    return found


def joint_slot(words: Words) -> Slot:
    """The words between two steps, which may be none. Something is left on both sides."""
    solid = _solid(words)
    before, after = np.triu_indices(len(solid), 1)
    spans = np.stack([solid[before] + 1, solid[after]], axis=1)
    return Slot(JOINT, (), spans[spans[:, 1] - spans[:, 0] <= LONGEST_JOINT])


def _solid(words: Words) -> NDArray[np.intp]:
    return np.flatnonzero([any(map(str.isalnum, word)) or word in "$£€¥%#°+√²³()" for word in words])
