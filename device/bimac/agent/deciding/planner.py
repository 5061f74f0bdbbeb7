"""One request to its steps. The model points at where the last step begins, and again in what is left."""

import math
from dataclasses import replace
from functools import lru_cache

from bimac.agent.deciding.decider import Decider
from bimac.models.vision import Sight
from bimac.parsing.joints import CONDITION, TELL_ME, parted
from bimac.parsing.words import fold
from bimac.skills import with_role
from bimac.skills.signature import dictation
from bimac.skills.skill import Role, Skill
from bimac.step import Step

MAX_STEPS = 4
# The odds of several steps that a cut needs, by what its parts turn out to be. Chosen on validation requests.
IF_A_PART_FITS_NOTHING, IF_ALL_FIT, IF_PLAIN_AFTER_A_MESSAGE, IF_PLAIN = 0.95, 0.35, 0.02, 0.0001
PLAIN = 0.7  # the confidence of each side, in a skill of its own


class Planner:
    def __init__(self, decider: Decider) -> None:
        self.decider = decider
        # The skills are in the key, so that a new one never meets an old plan.
        self._plan_unseen = lru_cache(1)(lambda text, untrained: self._plan(text, None))

    def plan(self, text: str, sight: Sight | None) -> tuple[Step, ...]:
        """One more than `MAX_STEPS` stands for any number too many."""
        return self._plan(text, sight) if sight else self._plan_unseen(text, self.decider.untrained)

    def _plan(
        self, text: str, sight: Sight | None, room: int = MAX_STEPS, is_step: bool = False
    ) -> tuple[Step, ...]:
        decider = self.decider
        if not room or not any(map(str.isalnum, text)):
            return (decider.decide(text, sight),)
        reading = decider.read(text, sight)
        start, odds = decider.last_step(reading) or (0, 0.0)
        whole = decider.step(reading, is_step=is_step)
        if odds < IF_PLAIN:
            return (whole,)
        before, after = parted(reading.words, start)
        is_likely = odds >= IF_ALL_FIT
        last = self._as_part(decider.step(decider.read(after, sight), is_step=is_likely))
        if not is_likely and not self._is_plain(last):
            return (whole,)
        steps = [*map(self._as_part, self._plan(before, sight, room - 1, is_likely)), last]
        if odds < self._needed(steps):
            return (whole,)
        if self._is_bare_condition(last):
            steps[-2:] = steps[-1], steps[-2]  # "Text Sam when the door opens"
        return tuple(steps)

    def _needed(self, steps: list[Step]) -> float:
        before, last = steps[-2:]
        skill = self._skill(before)
        if self._is_bare_condition(last):  # "Speak up when the door opens" is only a watch.
            is_deferred = self._is_plain(before) and (skill.confirms or skill.rehearses)
            return IF_PLAIN_AFTER_A_MESSAGE if is_deferred else math.inf
        fits = [self._skill(step).role is not Role.FALLBACK for step in steps]
        if not all(fits):
            return IF_A_PART_FITS_NOTHING if any(fits) else math.inf
        is_plain = self._is_plain(before) and self._is_plain(last)
        if before.skill == last.skill or CONDITION.match(fold(last.words)) or not is_plain:
            return IF_ALL_FIT
        # A message or a note can hold words that would be a request by themselves.
        return IF_PLAIN_AFTER_A_MESSAGE if dictation(skill.arguments) else IF_PLAIN

    def _is_plain(self, step: Step) -> bool:
        return self._skill(step).role is not Role.FALLBACK and step.confidence >= PLAIN

    def _is_bare_condition(self, step: Step) -> bool:
        is_condition = self._skill(step).role is Role.CONDITION and CONDITION.match(fold(step.words))
        return bool(is_condition) and not TELL_ME.search(fold(step.words))

    def _as_part(self, step: Step) -> Step:
        """A correction is of a whole earlier request, so a part that looks like one is not understood."""
        if self._skill(step).role is Role.CORRECTION:
            return replace(step, skill=with_role(Role.FALLBACK).name, doubts=())
        return step

    def _skill(self, step: Step) -> Skill:
        return self.decider.skills[step.skill]
