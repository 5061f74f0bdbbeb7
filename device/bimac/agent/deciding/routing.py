"""One calibrated confidence decides between acting, asking and refusing."""

from collections.abc import Sequence
from dataclasses import dataclass

from bimac.models.runtime import Floats
from bimac.skills import with_role
from bimac.skills.skill import Role, Skill

# Chosen on held-out training requests; see the adapter's model card.
SURE_ENOUGH_TO_ACT, WORTH_ASKING = 0.6, 0.25


@dataclass(frozen=True)
class Route:
    skill: Skill
    confidence: float = 1.0
    """How often a route this sure is right."""
    doubts: tuple[Skill, ...] = ()
    """What to ask about, in place of acting."""
    odds: tuple[float, ...] = ()
    """Of each of those."""


def choose_route(skills: Sequence[Skill], odds: Floats) -> Route:
    ranked = sorted(zip(odds.tolist(), skills, strict=True), key=lambda pair: -pair[0])
    sure, best = ranked[0]
    if sure >= SURE_ENOUGH_TO_ACT:
        return Route(best, sure)
    likely = [(each, skill) for each, skill in ranked[:2] if each >= WORTH_ASKING and skill.purpose]
    doubts = tuple(skill for _, skill in likely)
    # A doubtful request is never called one that sends, buys or switches, even while it is asked about.
    stands = (best in doubts and not best.confirms) or best.role is Role.CORRECTION
    return Route(
        best if stands else with_role(Role.FALLBACK), sure, doubts, tuple(each for each, _ in likely)
    )
