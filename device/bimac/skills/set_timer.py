from bimac.language import Text
from bimac.parsing.dates import length
from bimac.parsing.numbers import durations
from bimac.parsing.words import fold
from bimac.skills.signature import Number, Value
from bimac.skills.skill import Args, Context, Missing, Outcome, Proposal, Response, Result, Skill, failed

LONGEST_DAYS = 7


def read_length(transcript: str, routed: str) -> Value | None:
    found = [each.value for each in durations(fold(transcript))]
    return found[-1] if found and routed in ("none", "correct", "set_timer", "tell_time") else None


def act(args: Args, context: Context) -> Response:
    if not args["seconds"]:
        return Missing(Text("For how long?", "要计时多久？"), "seconds", read_length)
    seconds = int(args["seconds"])
    if seconds > LONGEST_DAYS * 86400:
        return failed(
            f"A timer can run for {LONGEST_DAYS} days at most.", f"计时器最长只能设{LONGEST_DAYS}天。"
        )

    def start() -> Result:
        row = context.store.timers.start(seconds, context.language)
        reply = Text(f"Timer set for {length(seconds).en}.", f"已开始计时{length(seconds).zh}。")
        if not context.store.is_running("daemon"):
            reply += Text("It can't ring until the daemon is running.", "不过要等后台服务运行后才会响铃。")
        return Result(Outcome.DONE, reply, made=(context.store.timers.name, row))

    read_back = Text(f"A timer for {length(seconds).en}.", f"计时{length(seconds).zh}。")
    return Proposal(read_back, start, needs_tap=False)


SKILL = Skill(
    name="set_timer",
    token=13,
    purpose=Text("set a timer", "设计时器"),
    arguments=(Number("seconds", durations),),
    examples=("Count down seven minutes for the eggs", "倒计时四十秒"),
    ignores_photo=True,
    rehearses=True,
    act=act,
)
