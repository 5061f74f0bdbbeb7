from datetime import time

from bimac.language import Text
from bimac.parsing.dates import dates
from bimac.parsing.repeats import repeats
from bimac.parsing.times import clock_times
from bimac.parsing.words import fold
from bimac.skills.shared.asking import ask_for_value
from bimac.skills.shared.moments import date_said, first_moment, nearest, one_day, settled, times_and_delays
from bimac.skills.shared.schedule import caveats, first_ring, spoken_moment
from bimac.skills.signature import Choice, Number, Said
from bimac.skills.skill import Args, Context, Missing, Outcome, Proposal, Response, Result, Skill, failed
from bimac.store import clock

CANNOT_REPEAT = failed(
    "I can repeat by days, weeks, months or years, and not like that.",
    "我只能按天、周、月或年重复，不能这样重复。",
)


def refine(args: Args, seen: frozenset[str]) -> Args:
    return {**args, "time": args["time"] and on_the_clock(str(args["time"]), args)}


def on_the_clock(said: str, args: Args) -> str:
    return settled(said, str(args["half_of_day"]), str(args["date"]), not args["text"], bool(args["repeat"]))


def time_meant(args: Args, context: Context) -> time:
    """A corrected time stays in the same half of the day, unless it says otherwise."""
    earlier, said = context.step.replaces, list(clock_times(fold(context.step.args["time"].quote)))
    if earlier and earlier.values.get("time") not in ("", None, args["time"]) and said:
        return nearest(str(said[0].value), time.fromisoformat(str(earlier.values["time"])))
    return time.fromisoformat(str(args["time"]))


def act(args: Args, context: Context) -> Response:
    text, repeat, now = str(args["text"]), str(args["repeat"]), clock.now()
    if context.unread("repeat"):
        return CANNOT_REPEAT
    if isinstance(day := one_day(date := date_said(context), context), Missing):
        return day
    if not args["time"]:
        question = (
            Text("At what time?", "几点？")
            if day or repeat
            else Text("When, and at what time?", "什么时候？几点？")
        )
        known = {**args, "half_of_day": context.detail("half_of_day")}
        return ask_for_value(
            question, "time", times_and_delays, context, lambda said: on_the_clock(str(said), known)
        )
    start = first_moment(time_meant(args, context), day, date)
    if isinstance(first := first_ring(start, repeat, now), Result):
        return first
    when = spoken_moment(first, repeat)
    what = Text(f"for {when.en}: {text}", f"{when.zh}：{text}") if text else Text(f"for {when.en}", when.zh)
    kind = Text("Reminder", "提醒") if text else Text("Alarm", "闹钟")

    def keep() -> Result:
        row = context.store.reminders.add(text, first, repeat, context.language)
        reply = Text(f"{kind.en} set {what.en}", f"{kind.zh}已设在{what.zh}").stopped()
        return Result(
            Outcome.DONE, reply + caveats(context, needs_clock=True), made=(context.store.reminders.name, row)
        )

    return Proposal(Text(f"{kind.en} {what.en}", f"{kind.zh}，{what.zh}").stopped(), keep, needs_tap=False)


SKILL = Skill(
    name="set_reminder",
    token=27,
    purpose=Text("set an alarm or a reminder", "设闹钟或提醒"),
    arguments=(Number("time", clock_times), Number("date", dates), Number("repeat", repeats), Said("text")),
    details=(Choice("half_of_day", ("", "am", "pm")),),
    examples=("Remind me on Friday at ten to ring the bank", "每天早上六点四十叫我起床"),
    ignores_photo=True,
    rehearses=True,
    act=act,
    refine=refine,
)
