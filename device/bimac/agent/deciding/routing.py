"""From the opinions on a request to one skill, and how sure that is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bimac.models.runtime import Floats, log_softmax
from bimac.skills import with_role
from bimac.skills.skill import Role, Skill

# All were chosen on validation requests; see the adapter's model card.
MODEL_WEIGHT, WORDING_WEIGHT = 1.5, 1.5  # against the sentence encoder's 1
THING_WEIGHT = 5.0
TEMPERATURE = 3.0  # The opinions share their evidence, so their sum is too sure of itself.
SURE_ENOUGH_TO_ACT = 0.9
SURE_ENOUGH_NOT_TO_ASK = 0.5
WORTH_ASKING = 0.25
# A sentence embedding barely notices a "don't", so the model and the wording can each refuse alone.
CLEAR_REFUSAL = 0.1
# Training has more requests that fit no skill than an owner will make.
PRIOR = {Role.FALLBACK: -1.5}
# One of several steps is far likelier than most words to be a request.
STEP_PRIOR = {Role.FALLBACK: -5.0, Role.CORRECTION: -5.0}

NAMES_A_SHOP = re.compile(
    r"amazon|prime|instacart|grocer|supermarket|door ?dash|take-?(?:away|out)"
    r"|亚马逊|淘宝|京东|超市|生鲜|外卖|美团|饿了么"
)
POINTS = re.compile(r"\b(?:this|that|these|those|it|them|one)\b|[这那它]|同款|一样")


@dataclass(frozen=True)
class Route:
    skill: Skill
    confidence: float = 1.0
    """How often a route this sure is right."""
    doubts: tuple[Skill, ...] = ()
    """What to ask about, in place of acting."""


@dataclass(frozen=True)
class Opinions:
    """Each holds a logit for each of `skills`."""

    skills: Sequence[Skill]
    model: Floats
    meaning: Floats
    wording: Floats

    def together(self, is_step: bool = False) -> Floats:
        prior = [PRIOR.get(each.role, 0) + is_step * STEP_PRIOR.get(each.role, 0) for each in self.skills]
        heads = MODEL_WEIGHT * self.model + self.meaning + WORDING_WEIGHT * self.wording
        return np.asarray(heads + prior, np.float32)

    def outward(self, logits: Floats) -> float:
        """Doubt about which shop is settled by the read-back; doubt about acting at all is not."""
        return float(np.exp(log_softmax(logits))[[skill.confirms for skill in self.skills]].sum())


def choose_route(opinions: Opinions, is_step: bool = False) -> Route:
    """The likeliest skill, except that a doubtful request must not send, buy or switch anything."""
    together = opinions.together(is_step)
    odds = np.exp(log_softmax(together / np.float32(TEMPERATURE))).tolist()
    (sure, best), (next_sure, second), *_ = sorted(
        zip(odds, opinions.skills, strict=True), key=lambda pair: -pair[0]
    )
    is_refused = min(map(opinions.outward, (opinions.model, opinions.wording))) <= CLEAR_REFUSAL
    has_rival = second.purpose and next_sure >= WORTH_ASKING
    if best.confirms:
        if is_refused or opinions.outward(together) < SURE_ENOUGH_TO_ACT:
            return Route(with_role(Role.FALLBACK), 1 - sure, () if is_refused else (best,))
    elif best.role in (Role.FALLBACK, Role.CORRECTION):  # A correction may have nothing to correct.
        if has_rival and not (second.confirms and is_refused):
            return Route(best, sure, (second,))
    elif best.purpose and sure < SURE_ENOUGH_NOT_TO_ASK:
        return Route(best, sure, (best, second) if has_rival else (best,))
    return Route(best, sure)


def choose_shop(opinions: Opinions, shops: Sequence[Skill], thing: Floats) -> Skill:
    """For "buy this". `thing` holds the log odds that what is in view is sold in each of `shops`."""
    by_words = opinions.together()[[opinions.skills.index(shop) for shop in shops]]
    return shops[int((by_words + THING_WEIGHT * thing).argmax())]
