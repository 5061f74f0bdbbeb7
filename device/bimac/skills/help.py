from bimac.language import Text
from bimac.skills.signature import Choice
from bimac.skills.skill import Outcome, Result, Role, Skill

ABILITIES = Text(
    "I'm bimac. I can set timers, alarms and reminders, keep lists and notes, do sums, translate words, "
    "and tell the time and the weather. I can send texts and email, search the web, find things in shops "
    "and control your home. Point the camera, and I can "
    "describe a thing, read it or say which bin it goes in.",
    "我是bimac。我可以设计时器、闹钟和提醒，记清单和笔记，算数，翻译单词，报时间和天气。"
    "也可以发短信和邮件，上网搜索，找商品，控制家里的设备。"
    "把摄像头对准东西，我能描述它、念上面的字，或者告诉你怎么扔。",
)
# A cry for help has the same word in it.
NO_CALLS = Text(
    "In an emergency use a phone, since I can't call anyone.", "如遇紧急情况请用手机求助，我不能打电话。"
)

SKILL = Skill(
    name="help",
    token=38,
    role=Role.COURTESY,
    purpose=Text("say what I can do", "说说我会做什么"),
    arguments=(),
    details=(Choice("plea", ("", "bare")),),
    examples=("What sort of things are you able to do?", "你都会些什么"),
    ignores_photo=True,
    act=lambda args, context: Result(Outcome.DONE, ABILITIES + NO_CALLS),
)
