from bimac.language import Text
from bimac.skills.skill import Context, Result, Skill, at_once, done


def stop(context: Context) -> Result:
    """It needs neither the settings nor a disk that can be written."""
    if context.store.watches.end_all():
        return done("I've stopped watching.", "我不再盯着了。")
    return done("I wasn't watching for anything.", "我现在没有在盯着什么。")


SKILL = Skill(
    name="stop_watching",
    token=24,
    purpose=Text("stop watching", "停止盯着"),
    arguments=(),
    examples=("You can stop watching now", "不用再盯着了"),
    ignores_photo=True,
    act=lambda args, context: at_once(lambda: stop(context)),
)
