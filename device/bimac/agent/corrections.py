"""What a correction may mean for a stored step. A reading changes the words that it names, and no others."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from bimac.language import STOPS, language_of
from bimac.models.lexicon import Lexicon
from bimac.parsing.amendments import counterparts, is_value, lookalikes, occurrences
from bimac.parsing.durations import UNITS, durations, length, with_amount
from bimac.parsing.numbers import counts
from bimac.parsing.words import Span, Words, fold
from bimac.skills.signature import (
    REFERS_TO,
    Argument,
    Choice,
    Number,
    Query,
    Recipient,
    Said,
    Whole,
    dictation,
)
from bimac.skills.skill import Role, Skill
from bimac.step import Arg, Source, Step

ARTICLES = ("the", "a", "an", "my", "our")


class Reading(NamedTuple):
    step: Step
    is_sure: bool
    is_name: bool = False
    """A guess that only swaps one name for another is taken if it has no rival. Any other is asked about."""


@dataclass(frozen=True)
class Correction:
    step: Step
    skill: Skill
    words: str
    new: str
    """Those words without their frame, such as "No, make it"."""
    old: str
    """What they say should go, as in "not Monday, Tuesday"."""
    pointed: Step
    """What the model finds in the correction's words for the same skill."""
    restates: bool
    """Those words ask for that skill by themselves."""
    lexicon: Lexicon
    names: Callable[[], Iterable[str]]
    """Of the owner's contacts, outputs and so on."""

    def readings(self) -> list[Reading]:
        """The first way of reading it that changes anything."""
        for way in (self._swaps, self._values, self._guesses, self._details, self._names):
            changed = {_meaning(each.step): each for each in way()}
            changed.pop(_meaning(self.step), None)
            if changed:
                return list(changed.values())
        return []

    def _swaps(self) -> Iterator[Reading]:
        """ "Not Monday, Tuesday" says which words go."""
        if self.old:
            for argument, text in self._texts(Said, Query, Recipient, Whole):
                for span in occurrences(self.old, text):
                    yield Reading(self._edited(argument, text, span, self.new), True)

    def _values(self) -> Iterator[Reading]:
        """New words that have a plain counterpart in the old, and values that the model plainly points at."""
        in_place = [
            Reading(self._edited(argument, text, span, self._new_for(argument)), True)
            for argument, text in self._texts(Said, Query, Whole)
            if not (self.skill.confirms and self._is_dictated(argument))
            for span in counterparts(self._new_for(argument), text)
        ]
        yield from in_place
        changes = {
            each.name: arg
            for each in self.skill.arguments
            if (arg := self._pointed(each)) and self._is_plain(each, arg)
        }
        values = [each for each in self.skill.details if isinstance(each, Number)]
        changes |= {each.name: arg for each in values if (arg := self.pointed.details[each.name]).value}
        if in_place:
            changes = {
                name: arg
                for name, arg in changes.items()
                if not isinstance(self._argument(name), Said | Query | Whole)
            }
        yield Reading(self._changed(changes), True)
        if not changes:
            yield from self._bare_number()
            yield from self._bare_value()

    def _guesses(self) -> Iterator[Reading]:
        """A name alone takes the old one's place. A sentence is never replaced on a guess."""
        pointed = [(each, arg) for each in self.skill.arguments if (arg := self._pointed(each))]
        for argument, arg in pointed:
            if not self._is_sentence(argument) and not (
                isinstance(argument, Recipient) and is_value(arg.quote)
            ):
                yield Reading(self._changed({argument.name: arg}), False, is_name=True)
        for argument, text in self._texts(Said, Query, Whole):
            is_meant = self._pointed(argument) or not pointed
            if self._is_sentence(argument) and is_meant and (new := self._new_for(argument)):
                whole, likest, others = (
                    Span(0, len(text)),
                    self.lexicon.likest_span(text, new),
                    lookalikes(new, text),
                )
                spans = [likest, *others] if likest in others else [*others, likest]
                for span in [whole] if self.restates else [*spans, *[whole] * (len(Words.of(new)) > 2)]:
                    yield Reading(self._edited(argument, text, span, new), False)

    def _details(self) -> Iterator[Reading]:
        """ "No, into English" changes no argument."""
        if changes := self._chosen_details():
            yield Reading(
                replace(self._changed(changes), words=f"{self.step.words.rstrip(STOPS)}, {self.new}"),
                self.skill.confirms,
            )

    def _names(self) -> Iterator[Reading]:
        """The model points at nothing, so the new words are offered in place of each name that was said."""
        new = re.sub(rf"(?i)^(?:{'|'.join(ARTICLES)}) ", "", self.new)
        for argument, _ in self._texts(Said) if self.new != self.words else ():
            if not self._is_sentence(argument):
                yield Reading(self._changed({argument.name: Arg(new, quote=new)}), False)

    def _chosen_details(self) -> dict[str, Arg]:
        return {
            name: arg
            for name in choices_among(self.skill.details)
            if (arg := self.pointed.details[name]).value
        }

    def _bare_value(self) -> Iterator[Reading]:
        """The new words are nothing but a time, a date or the like, and the step has one."""
        for argument in self.skill.arguments:
            was = self.step.values[argument.name]
            for span, value in (
                argument.parser(fold(self.new))
                if isinstance(argument, Number) and was and isinstance(was, str)
                else ()
            ):
                if span == (0, len(self.new)):
                    known = {
                        each.name: self.step.detail(each.name) for each in self.skill.details
                    } | self.step.values
                    refined = self.skill.refine(known | {argument.name: value}, frozenset())[argument.name]
                    yield Reading(self._changed({argument.name: Arg(refined, quote=self.new)}), True)

    def _bare_number(self) -> Iterator[Reading]:
        """A length keeps its unit only if that is also the nearest reading: an hour becomes no 45 hours."""
        numbers = [int(value) for span, value in counts(fold(self.new)) if span == (0, len(self.new))]
        for argument in self.skill.arguments if numbers else ():
            old = self.step.args[argument.name]
            if not (isinstance(argument, Number) and isinstance(was := old.value, int) and was):
                continue
            if argument.parser is not durations:
                for span in counterparts(self.new, old.quote):
                    quote = old.quote[: span.start] + self.new + old.quote[span.end :]
                    for _, value in argument.parser(fold(quote)):
                        yield Reading(self._changed({argument.name: Arg(value, quote=quote)}), True)
                continue
            nearest = min(
                (numbers[0] * size for size, _ in UNITS), key=lambda each: abs(math.log(each / was))
            )
            in_its_unit = list(with_amount(fold(old.quote), numbers[0]))
            for seconds in dict.fromkeys([nearest, *reversed(in_its_unit)]):
                quote = length(seconds)[language_of(self.step.words)]
                yield Reading(self._changed({argument.name: Arg(seconds, quote=quote)}), bool(in_its_unit))

    def _pointed(self, argument: Argument) -> Arg | None:
        """The model always points somewhere, so words of the frame are left out."""
        arg = self.pointed.args[argument.name]
        if isinstance(argument, Choice):  # With no empty option, one is picked whatever the words are.
            return arg if arg.source is Source.SAID and ("" in argument.options or arg.quote) else None
        if isinstance(argument, Whole):
            return Arg(self.new, quote=self.new) if self.restates else None
        if not arg.quote:
            return None
        if isinstance(argument, Number) and arg.value == "":
            return None
        return arg if isinstance(argument, Number) or arg.quote in self.new else Arg(self.new, quote=self.new)

    def _is_plain(self, argument: Argument, arg: Arg) -> bool:
        if isinstance(argument, Number | Choice):
            return True
        if self._is_sentence(argument):  # A note has no read-back, so its old words would be lost unheard.
            is_note = argument.name == dictation(self.skill.arguments) and not self.skill.confirms
            return (
                self._is_dictated(argument)
                if self.skill.confirms and not self.restates
                else self.restates and not is_note
            )
        is_address = isinstance(argument, Recipient) and any(argument.parser(fold(arg.quote)))
        return self.restates or is_address or self._is_cued(arg) or fold(arg.quote) in map(fold, self.names())

    def _is_dictated(self, argument: Argument) -> bool:
        """A whole new message, as in "No, say I'm late"."""
        arg = self._pointed(argument)
        return argument.name == dictation(self.skill.arguments) and arg is not None and self._is_cued(arg)

    def _is_cued(self, arg: Arg) -> bool:
        """Words such as "send it to" say what the value is for."""
        return any(
            word.isalnum() and word not in ARTICLES for word in Words.of(self.new.replace(arg.quote, " "))
        )

    def _is_sentence(self, argument: Argument) -> bool:
        is_condition = self.skill.role is Role.CONDITION
        return (
            is_condition
            or isinstance(argument, Query | Whole)
            or argument.name == dictation(self.skill.arguments)
        )

    def _new_for(self, argument: Argument) -> str:
        arg = self._pointed(argument)
        return arg.quote if arg and self.restates else self.new

    def _argument(self, name: str) -> Argument:
        return next(each for each in self.skill.slots if each.name == name)

    def _texts(self, *kinds: type[Argument]) -> Iterator[tuple[Argument, str]]:
        """What the owner has said for arguments of these kinds."""
        for argument in self.skill.arguments:
            arg = self.step.args[argument.name]
            text = arg.quote if isinstance(argument, Whole) else str(arg.value)
            if isinstance(argument, kinds) and text and (arg.quote or arg.source is Source.GIVEN):
                yield argument, text

    def _edited(self, argument: Argument, text: str, span: Span, new: str) -> Step:
        edited = text[: span.start] + new + text[span.end :]
        return self._changed({argument.name: Arg(edited, quote=edited)})

    def _changed(self, changes: dict[str, Arg]) -> Step:
        """The step's words are rewritten too, so that what is shown and saved is what will be done."""
        step, words, args = self.step, self.step.words, dict[str, Arg]()
        details = dict(step.details)
        for name, arg in changes.items():
            if (old := (step.args | step.details).get(name, Arg(""))).value != arg.value:
                words = words.replace(old.quote, arg.quote, 1) if old.quote and arg.quote else words
                (args if name in step.args else details)[name] = replace(arg, source=Source.GIVEN)
        if args and self.skill.confirms:  # "No, in ten minutes" must not become "for ten minutes".
            details |= self._chosen_details()
        is_new_thing = not self.skill.ignores_photo and any(
            isinstance(arg.value, str) for arg in args.values()
        )
        for argument in self.skill.arguments:
            old = step.args[argument.name]
            if isinstance(argument, Whole) and old.quote:
                args[argument.name] = Arg(str(old.value).replace(old.quote, words), old.source, words)
            elif isinstance(argument, Choice) and is_new_thing and "" not in argument.options:
                args[argument.name] = self.pointed.args[argument.name]  # A category follows from the thing.
        return replace(
            step.with_args(args),
            details=details,
            words=words,
            correction=self.words,
            doubts=(),
            replaces=step,
        )


def choices_among(details: Iterable[Argument]) -> list[str]:
    """The names of those that a correction can set."""
    return [
        each.name
        for each in details
        if isinstance(each, Choice) and "" in each.options and each is not REFERS_TO
    ]


def _meaning(step: Step) -> str:
    return str((step.values, {name: arg.value for name, arg in step.details.items() if arg.value}))


def after_edit(old: Step, new: Step, skill: Skill) -> Step:
    """`new` is what the model makes of a routine's line that was edited. What the edit left alone is kept."""
    for argument in skill.arguments:
        is_free = isinstance(argument, Recipient) or argument.name == dictation(skill.arguments)
        if is_free and (quote := old.args[argument.name].quote):
            head, _, tail = map(re.escape, old.words.partition(quote))
            if edit := re.fullmatch(f"{head}(.+){tail}", new.words):
                return replace(old, words=new.words).with_args(
                    {argument.name: Arg(edit[1], Source.SAID, edit[1])}
                )
    given = old.args_from(Source.GIVEN)
    return new.with_args(
        {name: arg for name, arg in given.items() if not arg.quote and new.args[name].quote in old.words}
    )
