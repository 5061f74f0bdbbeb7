"""No skill fits, or the model is not sure. Where it knows the kind of request, the refusal names it."""

from bimac.language import Text
from bimac.skills.signature import Choice
from bimac.skills.skill import Args, Context, Outcome, Result, Role, Skill, done

NOT_UNDERSTOOD = Result(
    Outcome.NOT_UNDERSTOOD,
    Text(
        "Sorry, I didn't understand, or it isn't something I can do.", "抱歉，我没听懂，或者这件事我不会做。"
    ),
)
CANNOT = {
    "media": Text("play music, radio or video", "播放音乐、广播或视频"),
    "calls": Text("make or take phone calls", "打电话或接电话"),
    "inbox": Text("read or manage your mail, messages or contacts", "查看或管理你的邮件、短信和联系人"),
    "news": Text("read the news", "播报新闻"),
    "social": Text("use social media", "使用社交媒体"),
    "travel": Text("book or track travel, or give directions", "订票、叫车或导航"),
    "bookings": Text("make or change bookings", "预订或更改预约"),
    "money": Text("see your accounts or handle money", "查账户或处理钱款"),
    "orders": Text("track, change or return orders", "查询、更改或退订单"),
    "fun": Text("tell jokes or stories, or play games", "讲笑话、讲故事或玩游戏"),
    "apps": Text("open apps or change that setting", "打开应用或更改这类设置"),
}
REPLIES = {
    **{
        topic: Result(Outcome.NOT_UNDERSTOOD, Text(f"Sorry, I can't {what.en}.", f"抱歉，我不能{what.zh}。"))
        for topic, what in CANNOT.items()
    },
    "greeting": done("Hello. Ask what I can do, if you like.", "你好。可以问我会做什么。"),
    "leave": Result(Outcome.NOT_UNDERSTOOD, Text("All right, I did nothing.", "好的，我什么都没做。")),
}
ANSWERS = ("yes", "no", "first", "second")
"""These mean something only after a question."""


def act(args: Args, context: Context) -> Result:
    return REPLIES.get(str(context.detail("topic")), NOT_UNDERSTOOD)


SKILL = Skill(
    name="none",
    token=19,
    role=Role.FALLBACK,
    arguments=(),
    details=(Choice("topic", ("", *REPLIES, *ANSWERS)),),
    examples=("Book me a taxi to the airport", "放一首歌听听"),
    act=act,
)
