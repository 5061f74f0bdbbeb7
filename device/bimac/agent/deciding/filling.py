"""From the options that the model picked to the values of a call."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, assert_never

import numpy as np

from bimac.agent.deciding.constraints import IMPLIED, REFERENT, SEEN, UNSAID, Slot
from bimac.models.runtime import Floats
from bimac.parsing.words import Span, Words
from bimac.skills import SKILLS
from bimac.skills.signature import (
    Argument,
    Choice,
    Glance,
    Number,
    Poll,
    Query,
    Question,
    Recipient,
    Said,
    Seen,
    Value,
    Whole,
)
from bimac.skills.skill import Args, Skill

VERB_AND_NAME = re.compile(r"(?i:text|message|email|tell) (?!This|That|It\b|Me\b)([A-Z][a-z]+)\W*")


@dataclass(frozen=True)
class Call:
    skill: Skill
    args: Args
    rests_on_photo: bool = False
    """It is about something to be seen, which the words do not name."""
    seen: frozenset[str] = frozenset()
    """The arguments whose values came from the photo."""
    request: str = ""
    """The words of this step."""
    said: frozenset[str] = frozenset()
    """The arguments whose values the model pointed at in those words."""
    given: frozenset[str] = frozenset()
    """The arguments that the owner added or corrected afterwards."""
    handed_on: frozenset[str] = frozenset()
    """The arguments whose values came from an earlier step."""
    confidence: float = 1.0
    doubts: tuple[Skill, ...] = ()
    """What to ask about, in place of acting."""

    def __str__(self) -> str:
        """In the paper's notation, if its token has a number."""
        values = ", ".join(f"{name}={value!r}" for name, value in self.args.items())
        if self.skill.name not in SKILLS:
            return f"{self.skill.name}({values})"
        return f"<nexa_{list(SKILLS).index(self.skill.name)}>({values})<nexa_end>"


class View(Protocol):
    """The photo, as a source of values."""

    def see(self, what: Glance | Question | Poll) -> str: ...


class Filler:
    def __init__(self, words: Words, scored: Mapping[str, tuple[Slot, Floats]], view: View | None) -> None:
        """`scored` maps each slot's name to the slot and the logits of its options."""
        self._words = words
        self._scored = scored
        self._view = view
        self._left_to_photo: set[str] = set()
        self._said: set[str] = set()

    def call(self, skill: Skill) -> Call:
        args = {argument.name: self._value(argument) for argument in skill.arguments}
        seeable = {
            argument.name
            for argument in skill.arguments
            if isinstance(argument, Query) or (isinstance(argument, Said) and argument.else_seen)
        }
        rests_on_photo = skill.needs_photo or (bool(seeable) and seeable <= self._left_to_photo)
        seen = frozenset(self._left_to_photo if self._view else ())
        return Call(
            skill, skill.refine(args, seen), rests_on_photo, seen, self._words.text, frozenset(self._said)
        )

    def _value(self, argument: Argument) -> Value:
        match argument:
            case Whole(name, and_seen):
                seen = self._see(name, and_seen)
                return f"{self._words.text} ({seen})" if seen else self._words.text
            case Said(name, else_seen):
                return self._quote(name) or self._see(name, else_seen)
            case Seen(name):
                return self._see(name, Glance.NAME)
            case Query(name):
                return self._query(name)
            case Number(name, _, default):
                said = self._quote(name)
                return default if said == "" else said
            case Recipient(name):
                return self._quote(name) or self._only_name(name)
            case Choice():
                return self._choice(argument)
            case _:
                assert_never(argument)

    def _pick(self, name: str, within: Span | None = None, never: str | None = None) -> str | Span:
        slot, logits = self._scored[name]
        inside = np.ones(len(slot.spans), bool)
        if within:
            inside = (slot.spans[:, 0] >= within.start) & (slot.spans[:, 1] <= within.end)
        allowed = np.flatnonzero(np.hstack([[option != never for option in slot.named], inside]))
        picked = slot[int(allowed[logits[allowed].argmax()])]
        if picked not in (UNSAID, SEEN) and name != REFERENT:
            self._said.add(name)
        return picked

    def _quote(self, name: str) -> Value:
        picked = self._pick(name)
        if isinstance(picked, str):
            return ""
        return self._scored[name][0].parsed.get(picked, self._words.quote(picked))

    def _only_name(self, name: str) -> str:
        """To the sentence encoder, a short name with no words after it can look like "this"."""
        if found := VERB_AND_NAME.fullmatch(self._words.text):
            self._said.add(name)
        return found[1] if found else ""

    def _see(self, name: str, what: Glance | Question | None) -> str:
        if what is None:
            return ""
        self._left_to_photo.add(name)
        return self._view.see(what) if self._view else ""

    def _choice(self, choice: Choice) -> Value:
        picked = self._pick(choice.name, never=None if self._view else SEEN)
        if isinstance(picked, Span):
            return self._scored[choice.name][0].parsed[picked]
        if picked == SEEN and choice.poll and self._view:
            return self._view.see(choice.poll)
        return "" if picked == UNSAID else picked

    def _query(self, name: str) -> str:
        query = self._pick(name)
        if isinstance(query, str):
            return self._see(name, Glance.NAME)
        referent = self._pick(REFERENT, within=query)
        subject = "" if referent == UNSAID else self._see(name, Glance.NAME)
        if not subject:
            return self._words.quote(query)
        if referent == IMPLIED:
            return f"{subject} {self._words.quote(query)}"
        assert isinstance(referent, Span)
        whole, this = self._words.extent(query), self._words.extent(referent)
        return self._words.text[whole.start : this.start] + subject + self._words.text[this.end : whole.end]
