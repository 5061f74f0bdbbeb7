"""No skill fits, or the model is not sure."""

from bimac.language import Text
from bimac.skills.skill import Outcome, Result, Role, Skill

NOT_UNDERSTOOD = Result(
    Outcome.NOT_UNDERSTOOD,
    Text(
        "Sorry, I didn't understand, or it isn't something I can do.", "抱歉，我没听懂，或者这件事我不会做。"
    ),
)

SKILL = Skill(
    name="none",
    token=19,
    role=Role.FALLBACK,
    arguments=(),
    examples=("Book me a taxi to the airport", "放一首歌听听"),
    act=lambda args, context: NOT_UNDERSTOOD,
)
