"""The skills that training gives a functional token, in the order of their numbers."""

from bimac.agent.deciding.constraints import PLANS
from bimac.skills import SKILLS

TRAINED = {name: skill for name, skill in SKILLS.items() if skill.token is not None}
TOKENS = [*TRAINED, *PLANS]
