"""What can be asked of a photo."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

OPPOSITES = {"open": "closed", "closed": "open", "on": "off", "off": "on"}


class Glance(Enum):
    """What the model noted about the photo at the press."""

    NAME = auto()
    DESCRIPTION = auto()


@dataclass(frozen=True)
class Question:
    """A focused question to the frozen model. Its answer continues `lead`."""

    text: str
    lead: str


@dataclass(frozen=True)
class Poll:
    """A question whose answer must be one of a few words, each standing for an option."""

    question: Question
    answers: Mapping[str, str]
