"""As in "No, make it three". The conversation turns it into the earlier call, changed."""

from bimac.language import Text
from bimac.skills.signature import Choice, Said
from bimac.skills.skill import Outcome, Result, Role, Skill

NO_CHANGE = Result(
    Outcome.NOT_UNDERSTOOD,
    Text(
        "I didn't catch what to change. Please say the whole request again.",
        "我没听懂要改什么，请把整句话再说一遍。",
    ),
)

SKILL = Skill(
    name="correct",
    token=20,
    role=Role.CORRECTION,
    arguments=(),
    details=(
        Said("new"),
        Said("old"),
        Choice("replaces", ("", "all")),
    ),
    examples=("Sorry, I meant four", "说错了，改成四个"),
    ignores_photo=True,
    act=lambda args, context: NO_CHANGE,
)
