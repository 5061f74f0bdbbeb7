from datetime import datetime

from bimac.language import Text
from bimac.skills.skill import Args, Context, Outcome, Result, Skill
from bimac.store import clock

# Each part of the Chinese day, and the hour at which it ends.
PARTS_OF_DAY = ((6, "凌晨"), (12, "上午"), (13, "中午"), (18, "下午"), (24, "晚上"))


def in_words(now: datetime) -> Text:
    hour = now.hour % 12 or 12
    part = next(name for end, name in PARTS_OF_DAY if now.hour < end)
    minutes = f"{now.minute}分" if now.minute else "整"
    return Text(
        f"It's {hour}:{now:%M %p} on {now:%A, %B} {now.day}, {now.year}.",
        f"现在是{part}{hour}点{minutes}，{now.year}年{now.month}月{now.day}日，星期{'一二三四五六日'[now.weekday()]}。",
    )


def act(args: Args, context: Context) -> Result:
    reply = in_words(datetime.now())
    if not clock.is_synchronised():
        reply += Text(
            "My clock is not synchronised, so that may be wrong.", "我的时钟还没有校准，时间可能不准。"
        )
    return Result(Outcome.DONE, reply)


SKILL = Skill(
    name="tell_time",
    token=12,
    purpose=Text("tell the time", "报时间"),
    arguments=(),
    examples=("Have you got the time?", "现在几点钟了呀"),
    ignores_photo=True,
    informs=True,
    act=act,
)
