"""From the options that the model picked to the values of a step."""

import re
from collections.abc import Callable, Mapping
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from bimac.agent.deciding.constraints import IMPLIED, REFERENT, SEEN, UNSAID, Slot
from bimac.language import HAN
from bimac.models.runtime import Floats, log_softmax
from bimac.parsing.numbers import NUMBER
from bimac.parsing.words import LETTER, Parser, Span, Words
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

CONTACT_NAME = re.compile(rf"(?:[{HAN}.-] ?|{LETTER}+(?:'{LETTER}+)*\b ?){{1,5}}")

See = Callable[[Glance | Question | Poll], str]
"""The photo, as a source of values."""
Scored = Mapping[str, tuple[Slot, Floats]]
"""By each slot's name, the slot and the logits of its options."""


class Filler:
    def __init__(self, skill: Skill, words: Words, scored: Scored, see: See | None) -> None:
        self._skill, self._words, self._scored, self._photo = skill, words, scored, see
        self._sources: dict[str, Source] = {}
        self._quotes: dict[str, str] = {}
        self._picks: dict[str, str | Span] = {}
        # No words serve two arguments: a number inside a message is not its recipient. The surest goes first.
        names = [each.name for each in skill.arguments if each.name in scored]
        for name in sorted(names, key=lambda name: -log_softmax(scored[name][1]).max()):
            spans, free = scored[name][0].spans, np.ones(len(scored[name][0].spans), bool)
            for taken in self._picks.values():
                if isinstance(taken, Span):
                    free &= (spans[:, 1] <= taken.start) | (spans[:, 0] >= taken.end)
            self._picks[name] = self._best(name, free)

    def step(self) -> Step:
        skill = self._skill
        values = {argument.name: self._value(argument) for argument in skill.slots}
        seen = frozenset(name for name in values if self._photo and self._sources.get(name) is Source.SEEN)
        args = dict.fromkeys(values, Arg("")) | {
            name: Arg(value, self._sources.get(name, Source.UNSAID), self._quotes.get(name, ""))
            for name, value in skill.refine(values, seen).items()
        }
        details = {each.name: args.pop(each.name) for each in skill.details}
        return Step(skill.name, args, self._words.text, details=details)

    def _value(self, argument: Argument) -> Value:
        match argument:
            case Whole(name, and_seen):
                self._sources[name], self._quotes[name] = Source.SAID, self._words.text
                seen = self._see(name, and_seen)
                return f"{self._words.text} ({seen})" if seen else self._words.text
            case Said(name, else_seen):
                return (
                    self._quotes[name] if isinstance(self._pick(name), Span) else self._see(name, else_seen)
                )
            case Seen(name):
                return self._see(name, Glance.NAME)
            case Query(name):
                return self._query(name)
            case Number(name, parser, default):
                return (
                    self._read(name, span, parser) if isinstance(span := self._pick(name), Span) else default
                )
            case Recipient(name, parser):
                if not isinstance(span := self._pick(name), Span):
                    return ""
                is_name = CONTACT_NAME.fullmatch(said := self._quotes[name])
                return self._read(name, span, parser, spare=0) or (said if is_name else "")
            case Choice():
                return self._choice(argument)
            case _:
                assert_never(argument)

    def _best(self, name: str, allowed: NDArray[np.bool] | None = None) -> str | Span:
        """Spans pool their odds against the named options, since near misses differ only by a word."""
        slot, logits = self._scored[name]
        named, spans = np.split(np.exp(log_softmax(logits.astype(float))), [len(slot.named)])
        named = named * [option != SEEN or bool(self._photo) for option in slot.named]
        spans = spans if allowed is None else spans * allowed
        return slot[len(named) + int(spans.argmax()) if spans.sum() > named.max() else int(named.argmax())]

    def _pick(self, name: str) -> str | Span:
        picked = self._picks.get(name) or self._best(name)
        if picked != UNSAID:
            self._sources[name] = Source.SEEN if picked == SEEN else Source.SAID
            self._quotes[name] = self._words.quote(picked) if isinstance(picked, Span) else ""
        return picked

    def _read(self, name: str, pointed: Span, parser: Parser, spare: int = 1) -> Value:
        """The whole value that the model points at. With none, the quote stays, so that a skill can ask."""
        found = {self._words.covering(each.characters): each.value for each in parser(self._words.folded)}
        nearest = min(
            (span for span in found if span.overlap(pointed)),
            key=lambda span: abs(span.start - pointed.start) + abs(span.end - pointed.end),
            default=None,
        )
        if nearest is None:
            return ""
        # A `spare` word may be left over, such as an article. More, or a number, is part of the value.
        left = [
            word for at, word in enumerate(self._words) if at in range(*pointed) and at not in range(*nearest)
        ]
        if len(left) > spare or any(re.fullmatch(NUMBER, word) for word in left):
            return ""
        self._quotes[name] = self._words.quote(nearest)
        return found[nearest]

    def _see(self, name: str, what: Glance | Question | None) -> str:
        if what is None:
            return ""
        self._sources[name] = Source.SEEN
        return self._photo(what) if self._photo else ""

    def _choice(self, choice: Choice) -> Value:
        picked = self._pick(choice.name)
        if isinstance(picked, Span):
            return self._read(choice.name, picked, choice.parser) if choice.parser else ""
        if picked == SEEN and choice.poll and self._photo:
            return self._photo(choice.poll)
        return "" if picked == UNSAID else picked

    def _query(self, name: str) -> str:
        query = self._pick(name)
        if isinstance(query, str):
            return self._see(name, Glance.NAME)
        spans = self._scored[REFERENT][0].spans
        referent = self._best(REFERENT, (spans[:, 0] >= query.start) & (spans[:, 1] <= query.end))
        subject = "" if referent == UNSAID else self._see(name, Glance.NAME)
        if not subject:
            return self._words.quote(query)
        if referent == IMPLIED:
            return f"{subject} {self._words.quote(query)}"
        assert isinstance(referent, Span)
        whole, this = self._words.extent(query), self._words.extent(referent)
        return self._words.text[whole.start : this.start] + subject + self._words.text[this.end : whole.end]
