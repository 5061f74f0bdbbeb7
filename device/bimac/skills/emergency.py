"""A call for help. bimac cannot phone, so it says who can be phoned."""

from bimac.language import Text
from bimac.skills.signature import Choice
from bimac.skills.skill import Skill, done

SKILL = Skill(
    name="emergency",
    token=41,
    purpose=Text("help in an emergency", "紧急求助"),
    arguments=(),
    details=(Choice("danger", ("", "medical", "fire", "gas", "crime", "poison", "self_harm")),),
    examples=("My father has collapsed, get an ambulance", "快来人，厨房烧起来了"),
    ignores_photo=True,
    act=lambda args, context: done(
        "I can't phone anyone. Call your emergency number now.", "我不能打电话。请马上拨打紧急电话。"
    ),
)
