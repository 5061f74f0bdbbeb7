"""One request to its calls. The model points at where the last step begins, and again in what is left."""

import math
from dataclasses import replace
from functools import lru_cache

from bimac.agent.deciding.decider import Decider
from bimac.agent.deciding.filling import Call
from bimac.models.vision import Sight
from bimac.parsing.joints import CONDITION, parted
from bimac.parsing.words import fold
from bimac.skills import correct, none, watch
from bimac.skills.signature import Said
from bimac.skills.skill import Skill

MAX_STEPS = 4
# The odds of several steps that a cut needs, by what its parts turn out to be. Chosen on validation requests.
IF_A_PART_FITS_NOTHING, IF_ALL_FIT, IF_PLAIN_AFTER_A_MESSAGE, IF_PLAIN = 0.95, 0.35, 0.02, 0.0001
PLAIN = 0.7  # the confidence of each side, in a skill of its own


class Planner:
    def __init__(self, decider: Decider) -> None:
        self._decider = decider
        self._plan_unseen = lru_cache(1)(self._plan_with_no_photo)

    def plan(self, text: str, sight: Sight | None) -> tuple[Call, ...]:
        """One more than `MAX_STEPS` stands for any number too many."""
        return self._plan(text, sight) if sight else self._plan_unseen(text, self._decider.taught)

    def needs_no_photo(self, text: str) -> bool:
        return self._decider.may_ignore_photo(text) and all(
            call.skill.ignores_photo and not call.doubts for call in self.plan(text, None)
        )

    def _plan_with_no_photo(self, text: str, taught: tuple[Skill, ...]) -> tuple[Call, ...]:
        """`taught` is here to keep a new skill from meeting an old plan in the cache."""
        return self._plan(text, None)

    def _plan(
        self, text: str, sight: Sight | None, room: int = MAX_STEPS, is_step: bool = False
    ) -> tuple[Call, ...]:
        decider = self._decider
        if not room or not any(map(str.isalnum, text)):
            return (decider.decide(text, sight),)
        reading = decider.read(text, sight)
        start, odds = decider.last_step(reading) or (0, 0.0)
        whole = decider.call(reading, is_step=is_step)
        if odds < IF_PLAIN:
            return (whole,)
        before, after = parted(reading.words, start)
        is_likely = odds >= IF_ALL_FIT
        last = _as_step(decider.call(decider.read(after, sight), is_step=is_likely))
        if not is_likely and not _is_plain(last):
            return (whole,)
        calls = [*map(_as_step, self._plan(before, sight, room - 1, is_likely)), last]
        if odds < _needed(calls):
            return (whole,)
        if _is_bare_condition(last):
            calls[-2:] = calls[-1], calls[-2]  # "Text Sam when the door opens"
        return tuple(calls)


def _needed(calls: list[Call]) -> float:
    before, last = calls[-2:]
    if _is_bare_condition(last):  # "Speak up when the door opens" is only a watch.
        is_deferred = _is_plain(before) and (before.skill.confirms or before.skill.rehearses)
        return IF_PLAIN_AFTER_A_MESSAGE if is_deferred else math.inf
    fits = [call.skill is not none.SKILL for call in calls]
    if not all(fits):
        return IF_A_PART_FITS_NOTHING if any(fits) else math.inf
    if (
        before.skill is last.skill
        or CONDITION.match(fold(last.request))
        or not all(map(_is_plain, (before, last)))
    ):
        return IF_ALL_FIT
    # A message or a note can hold words that would be a request by themselves.
    is_dictated = any(isinstance(each, Said) and each.else_result for each in before.skill.arguments)
    return IF_PLAIN_AFTER_A_MESSAGE if is_dictated else IF_PLAIN


def _is_plain(call: Call) -> bool:
    return call.skill is not none.SKILL and call.confidence >= PLAIN


def _is_bare_condition(call: Call) -> bool:
    is_condition = call.skill is watch.SKILL and CONDITION.match(fold(call.request))
    return bool(is_condition) and not watch.asks_to_be_told(call.request)


def _as_step(call: Call) -> Call:
    """A correction is of a whole earlier request, so a part that looks like one is not understood."""
    return replace(call, skill=none.SKILL, args={}, doubts=()) if call.skill is correct.SKILL else call
