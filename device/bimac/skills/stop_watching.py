from bimac.language import Text
from bimac.skills.context import Context
from bimac.skills.skill import Args, Outcome, Result, Skill


def act(args: Args, context: Context) -> Result:
    if context.body.lookout.end():
        return Result(Outcome.DONE, Text("I've stopped watching.", "我不再盯着了。"))
    return Result(Outcome.DONE, Text("I wasn't watching for anything.", "我现在没有在盯着什么。"))


SKILL = Skill(
    name="stop_watching",
    purpose=Text("stop watching", "停止盯着"),
    arguments=(),
    examples=("You can stop watching now", "不用再盯着了"),
    ignores_photo=True,
    act=act,
)
