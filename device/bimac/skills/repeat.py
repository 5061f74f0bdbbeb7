from bimac.skills.skill import Role, Skill, failed

SKILL = Skill(
    name="repeat",
    token=21,
    role=Role.REPEAT,
    arguments=(),
    examples=("Say that again", "再说一遍"),
    ignores_photo=True,
    act=lambda args, context: (
        context.last_reply or failed("I haven't said anything yet.", "我刚才没有说话。")
    ),
)
