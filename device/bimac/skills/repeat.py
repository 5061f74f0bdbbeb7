from bimac.language import Text
from bimac.skills.context import Context
from bimac.skills.skill import Args, Outcome, Result, Skill


def act(args: Args, context: Context) -> Result:
    if not (said := context.last_reply):
        return Result(Outcome.FAILED, Text("I haven't said anything yet.", "我刚才没有说话。"))
    return Result(Outcome.DONE, Text(said.words, said.words), secret=said.secret)


SKILL = Skill(
    name="repeat", arguments=(), examples=("Say that again", "再说一遍"), ignores_photo=True, act=act
)
