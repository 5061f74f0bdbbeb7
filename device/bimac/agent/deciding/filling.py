"""From the options that the model picked to the values of a step."""

import re
from collections.abc import Callable, Mapping
from typing import assert_never

import numpy as np

from bimac.agent.deciding.constraints import IMPLIED, REFERENT, SEEN, UNSAID, Slot
from bimac.models.runtime import Floats
from bimac.parsing.words import Span, Words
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
from bimac.skills.skill import Skill
from bimac.step import Arg, Source, Step

VERB_AND_NAME = re.compile(r"(?i:text|message|email|tell) (?!This|That|It\b|Me\b)([A-Z][a-z]+)\W*")

See = Callable[[Glance | Question | Poll], str]
"""The photo, as a source of values."""


class Filler:
    def __init__(self, words: Words, scored: Mapping[str, tuple[Slot, Floats]], see: See | None) -> None:
        """`scored` maps each slot's name to the slot and the logits of its options."""
        self._words, self._scored, self._photo = words, scored, see
        self._sources: dict[str, Source] = {}
        self._quotes: dict[str, str] = {}

    def step(self, skill: Skill) -> Step:
        values = {argument.name: self._value(argument) for argument in skill.arguments}
        seen = frozenset(name for name in values if self._photo and self._sources.get(name) is Source.SEEN)
        args = {
            name: Arg(value, self._sources.get(name, Source.UNSAID), self._quotes.get(name, ""))
            for name, value in skill.refine(values, seen).items()
        }
        return Step(skill.name, args, self._words.text)

    def _value(self, argument: Argument) -> Value:
        match argument:
            case Whole(name, and_seen):
                self._sources[name], self._quotes[name] = Source.SAID, self._words.text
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
        if picked != UNSAID:
            self._sources[name] = Source.SEEN if picked == SEEN else Source.SAID
            self._quotes[name] = self._words.quote(picked) if isinstance(picked, Span) else ""
        return picked

    def _quote(self, name: str) -> Value:
        picked = self._pick(name)
        if isinstance(picked, str):
            return ""
        return self._scored[name][0].parsed.get(picked, self._words.quote(picked))

    def _only_name(self, name: str) -> str:
        """To the sentence encoder, a short name with no words after it can look like "this"."""
        if found := VERB_AND_NAME.fullmatch(self._words.text):
            self._sources[name], self._quotes[name] = Source.SAID, found[1]
        return found[1] if found else ""

    def _see(self, name: str, what: Glance | Question | None) -> str:
        if what is None:
            return ""
        self._sources[name] = Source.SEEN
        return self._photo(what) if self._photo else ""

    def _choice(self, choice: Choice) -> Value:
        picked = self._pick(choice.name, never=None if self._photo else SEEN)
        if isinstance(picked, Span):
            return self._scored[choice.name][0].parsed[picked]
        if picked == SEEN and choice.poll and self._photo:
            return self._photo(choice.poll)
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
