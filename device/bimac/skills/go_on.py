from bimac.language import Text
from bimac.skills.skill import Skill, failed

SKILL = Skill(
    name="go_on",
    token=42,
    purpose=Text("go on reading", "接着念"),
    arguments=(),
    examples=("Keep reading", "接着念"),
    ignores_photo=True,
    informs=True,
    act=lambda args, context: failed("I wasn't reading anything.", "我刚才没有在念东西。"),
)
