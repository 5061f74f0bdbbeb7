"""Which of the last request's steps a correction is about, and whether that is plain enough not to ask."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bimac.agent.corrections import ARTICLES, Correction, Reading, choices_among
from bimac.agent.exchange import Exchange
from bimac.agent.interpreter import Interpreter
from bimac.language import STOPS
from bimac.parsing.words import Words
from bimac.skills.signature import Recipient
from bimac.step import Step


class Correcting:
    def __init__(
        self, exchange: Exchange, steps: Sequence[Step], said: Step, interpreter: Interpreter
    ) -> None:
        self._said, self._interpreter, self._skills = said, interpreter, interpreter.skills
        # With its article, "the red pot" lines up with "the blue pot".
        found = re.search(
            rf"(?i)(?:\b(?:{'|'.join(ARTICLES)}) )?{re.escape(str(said.detail('new')) or said.words)}",
            said.words,
        )
        self._new = found[0] if found else said.words
        # Between two requests, an update may have changed a skill's arguments.
        self._steps = [
            step
            for step in steps
            if not step.is_unfolded
            and step.args
            and step.args.keys() == {each.name for each in self._skills[step.skill].arguments}
        ]
        self._restated = interpreter.plan(exchange, self._new)
        first = self._restated[0]
        self._is_request = not (
            self._skills[first.skill].role.is_about_another or first.doubts
        ) and _has_a_frame(first)
        self._alike = [step for step in self._steps if self._is_request and step.skill == first.skill]

    def other_request(self) -> list[Step]:
        """The new words' own steps, if they ask for something else altogether."""
        first, *more = self._restated
        # "No, send it to Dad" does not say by what.
        is_readdressed = self._is_message(first) and any(map(self._is_message, self._steps))
        is_other = more or (self._is_request and not self._alike and not is_readdressed)
        return self._restated if self._said.detail("replaces") and is_other else []

    def offers(self) -> tuple[list[Step], bool]:
        """Each a step as it would be changed, and whether the first can be taken without asking."""
        readings = [each for step in self._alike or self._steps for each in self._readings(step)]
        if not (sure := [each.step for each in readings if each.is_sure]):
            return [each.step for each in readings], len(readings) == 1 and readings[0].is_name
        # Of the steps that wait, the first that it fits: a read-back or a question follows anyway.
        waiting = [step for step in sure if step.replaces and not step.replaces.ran_at]
        offers = [step for step in waiting if step.replaces is waiting[0].replaces] or sure
        return offers, len(offers) == 1

    def _readings(self, step: Step) -> list[Reading]:
        interpreter, skill, said = self._interpreter, self._skills[step.skill], self._said
        pointed = interpreter.planner.decider.decide(said.words, None, skill)
        if chosen := choices_among(skill.details):
            # Whether "in ten minutes" is a delay shows best in the request that it is added to.
            longer = interpreter.planner.decider.decide(
                f"{step.words.rstrip(STOPS)} {self._new}", None, skill
            )
            pointed = replace(
                pointed, details=pointed.details | {name: longer.details[name] for name in chosen}
            )
        lexicon, names, old = interpreter.engine.lexicon, interpreter.home.names, str(said.detail("old"))
        return Correction(
            step, skill, said.words, self._new, old, pointed, bool(self._alike), lexicon, names
        ).readings()

    def _is_message(self, step: Step) -> bool:
        return any(isinstance(each, Recipient) for each in self._skills[step.skill].arguments)


def _has_a_frame(step: Step) -> bool:
    """Some of its words say what to do, and are no part of a value."""
    quotes = [arg.quote for arg in step.args.values() if arg.quote != step.words]
    return sum(len(Words.of(quote)) for quote in quotes) < len(Words.of(step.words))
