from bimac.language import Text
from bimac.skills.shared.helplines import emergency_numbers
from bimac.skills.signature import Choice
from bimac.skills.skill import Args, Context, Outcome, Result, Role, Skill

ABILITIES = Text(
    "I'm bimac. I can set timers, alarms and reminders, keep lists and notes, do sums, translate words, "
    "and tell the time and the weather. I can send texts and email, search the web, find things in shops "
    "and control your home. Point the camera, and I can "
    "describe a thing, read it or say which bin it goes in.",
    "我是bimac。我可以设计时器、闹钟和提醒，记清单和笔记，算数，翻译单词，报时间和天气。"
    "也可以发短信和邮件，上网搜索，找商品，控制家里的设备。"
    "把摄像头对准东西，我能描述它、念上面的字，或者告诉你怎么扔。",
)
IN_AN_EMERGENCY = Text("If this is an emergency, I can't phone anyone.", "如果是紧急情况，我不能打电话。")
NO_CALLS = Text(
    "In an emergency use a phone, since I can't call anyone.", "如遇紧急情况请用手机求助，我不能打电话。"
)


def act(args: Args, context: Context) -> Result:
    """A bare "help" may be a cry for it, and the number must not wait for the list."""
    if context.detail("plea"):
        return Result(Outcome.DONE, IN_AN_EMERGENCY + emergency_numbers(context) + ABILITIES)
    return Result(Outcome.DONE, ABILITIES + NO_CALLS)


SKILL = Skill(
    name="help",
    token=38,
    role=Role.COURTESY,
    purpose=Text("say what I can do", "说说我会做什么"),
    arguments=(),
    details=(Choice("plea", ("", "bare")),),
    examples=("What sort of things are you able to do?", "你都会些什么"),
    ignores_photo=True,
    act=act,
)
