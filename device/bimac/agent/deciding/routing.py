"""From the opinions on a request to one skill, and how sure that is."""

import re
from dataclasses import dataclass

import numpy as np

from bimac.models.runtime import Floats, log_softmax
from bimac.skills import SKILLS, correct, none
from bimac.skills.skill import Skill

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
PRIOR = np.array([-1.5 * (name == "none") for name in SKILLS], np.float32)
# One of several steps is far likelier than most words to be a request.
STEP_PRIOR = np.array([-5 * (name in ("none", "correct")) for name in SKILLS], np.float32)

SHOPS = ("amazon_purchase", "instacart_shopping", "doordash_order")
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


def choose_route(logits: Floats, opinions: Floats, wording: Floats) -> Route:
    """The likeliest skill, except that a doubtful request must not send, buy or switch anything."""
    together = _together(logits, opinions, wording)
    odds = dict(zip(SKILLS, np.exp(log_softmax(together / np.float32(TEMPERATURE))).tolist(), strict=True))
    best, second = (SKILLS[name] for name in sorted(odds, key=odds.__getitem__, reverse=True)[:2])
    is_refused = min(_outward(logits), _outward(wording)) <= CLEAR_REFUSAL
    if best.confirms:
        if is_refused or _outward(together) < SURE_ENOUGH_TO_ACT:
            return Route(none.SKILL, 1 - odds[best.name], () if is_refused else (best,))
    elif best in (none.SKILL, correct.SKILL):  # A correction may have nothing to correct.
        if second.purpose and odds[second.name] >= WORTH_ASKING and not (second.confirms and is_refused):
            return Route(best, odds[best.name], (second,))
    elif best.purpose and odds[best.name] < SURE_ENOUGH_NOT_TO_ASK:
        has_rival = second.purpose and odds[second.name] >= WORTH_ASKING
        return Route(best, odds[best.name], (best, second) if has_rival else (best,))
    return Route(best, odds[best.name])


def choose_shop(logits: Floats, opinions: Floats, wording: Floats, thing: Floats) -> Skill:
    """For "buy this". `thing` holds the log odds that what is in view is sold in each of `SHOPS`."""
    by_words = _together(logits, opinions, wording)[[list(SKILLS).index(name) for name in SHOPS]]
    return SKILLS[SHOPS[int((by_words + THING_WEIGHT * thing).argmax())]]


def _together(logits: Floats, opinions: Floats, wording: Floats) -> Floats:
    return np.asarray(MODEL_WEIGHT * logits + opinions + WORDING_WEIGHT * wording + PRIOR, np.float32)


def _outward(logits: Floats) -> float:
    """Doubt about which shop is settled by the read-back; doubt about acting at all is not."""
    return float(np.exp(log_softmax(logits))[[skill.confirms for skill in SKILLS.values()]].sum())
