from bimac.language import Text
from bimac.parsing.durations import durations, length
from bimac.skills.shared.asking import ask_for_value
from bimac.skills.shared.schedule import LONGEST_SECONDS, TOO_LONG, caveats
from bimac.skills.signature import Number, Said
from bimac.skills.skill import Args, Context, Outcome, Proposal, Response, Result, Skill


def act(args: Args, context: Context) -> Response:
    if not args["seconds"]:
        return ask_for_value(Text("For how long?", "要计时多久？"), "seconds", durations, context)
    seconds, label = int(args["seconds"]), str(args.get("label", ""))
    if seconds > LONGEST_SECONDS:
        return TOO_LONG
    span = length(seconds)
    what = Text(f"{span.en}: {label}", f"{span.zh}：{label}") if label else span

    def start() -> Result:
        row = context.store.timers.start(seconds, context.language, label=label)
        reply = Text(f"Timer set for {what.en}.", f"已开始计时{what.zh}。") + caveats(
            context, needs_clock=False
        )
        return Result(Outcome.DONE, reply, made=(context.store.timers.name, row))

    return Proposal(Text(f"A timer for {what.en}.", f"计时{what.zh}。"), start, needs_tap=False)


SKILL = Skill(
    name="set_timer",
    token=13,
    purpose=Text("set a timer", "设计时器"),
    arguments=(Number("seconds", durations), Said("label")),
    examples=("Count down seven minutes for the eggs", "倒计时四十秒"),
    ignores_photo=True,
    rehearses=True,
    act=act,
)
