from bimac.skills.signature import Choice
from bimac.skills.skill import Role, Skill, done

SKILL = Skill(
    name="thanks",
    token=40,
    role=Role.COURTESY,
    arguments=(),
    details=(Choice("courtesy", ("thanks", "goodbye")),),
    examples=("That was kind, thank you", "谢谢你啊"),
    ignores_photo=True,
    act=lambda args, context: (
        done("Goodbye.", "再见。")
        if context.detail("courtesy") == "goodbye"
        else done("You're welcome.", "不客气。")
    ),
)
