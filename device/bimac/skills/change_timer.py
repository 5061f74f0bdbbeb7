from collections.abc import Callable
from datetime import datetime, timedelta

from bimac.language import NOTHING, Text
from bimac.parsing.dates import dates
from bimac.parsing.durations import durations, length
from bimac.parsing.times import clock_times
from bimac.skills.shared.asking import ask_for_value, ask_which
from bimac.skills.shared.matching import by_name
from bimac.skills.shared.moments import first_moment, nearest, one_day
from bimac.skills.shared.schedule import (
    LONGEST_SECONDS,
    TOO_LONG,
    WHICH,
    caveats,
    first_ring,
    meant,
    spoken_moment,
)
from bimac.skills.signature import Choice, Number, Said
from bimac.skills.skill import Args, Context, Missing, Outcome, Response, Result, Skill, at_once, failed
from bimac.store import clock
from bimac.store.pending import Bell, Timer
from bimac.store.reminders import Reminder

SNOOZE_SECONDS, SNOOZABLE_SECONDS = 600, 1800
SIGNS = {"add": 1, "subtract": -1}
HOW_MUCH = Text("By how much?", "要改多长时间？")

Change = tuple[Callable[[], object], Text]
"""The deed, and what to say once it is done."""


def snoozed(label: str, seconds: int, context: Context) -> Change:
    span = length(seconds)
    reply = Text(f"I'll ring again in {span.en}.", f"{span.zh}后再响。") + caveats(context, needs_clock=False)
    return lambda: context.store.timers.start(seconds, context.language, label=label), reply


def of_timer(timer: Timer, name: str, args: Args, context: Context) -> Change | Response:
    action, seconds, left = args["action"], int(args["seconds"] or 0), max(1, timer.left)
    if action in SIGNS and not seconds:
        return ask_for_value(HOW_MUCH, "seconds", durations, context)
    if args["time"] or args["date"]:
        return failed("A timer has a length, and no time of day.", "计时器只有时长，不能设到某个时刻。")
    if action == "move":
        left = seconds or timer.seconds
    elif action not in ("pause", "resume"):
        left += SIGNS.get(str(action), 1) * (seconds or SNOOZE_SECONDS)
    span, had = length(round(left)), length(round(max(1, timer.left)))
    if left < 1:
        return failed(f"Only {had.en} is left, so I didn't change it.", f"只剩{had.zh}了，所以我没有改。")
    if left > LONGEST_SECONDS:
        return TOO_LONG
    is_paused = action == "pause" or (bool(timer.held) and action != "resume")
    state = Text("is paused, with", "已暂停，") if is_paused else Text("is running, with", "正在计时，")
    reply = Text(f"Now {name} {state.en} {span.en} left.", f"{name}{state.zh}还剩{span.zh}。")
    return lambda: context.store.timers.set_left(timer, left, is_paused), reply


def of_reminder(reminder: Reminder, name: str, args: Args, context: Context) -> Change | Response:
    action, seconds, now = str(args["action"]), int(args["seconds"] or 0), clock.now()
    if action in ("pause", "resume"):
        return failed(
            "Only a timer can be paused. I can move or cancel this.",
            "只有计时器能暂停。这个只能改时间或取消。",
        )
    if isinstance(day := one_day(str(args["date"]), context), Missing):
        return day
    if args["time"] or day:
        at = nearest(str(args["time"]), reminder.due.time()) if args["time"] else reminder.due.time()
        first = datetime.combine((reminder.first if reminder.repeat else reminder.due).date(), at)
        if day or not (reminder.repeat or first > now):
            first = first_moment(at, day, str(args["date"]))
    elif action == "move":
        return ask_for_value(Text("To what time?", "改到几点？"), "time", clock_times, context)
    elif seconds or action == "snooze":
        first = reminder.due + timedelta(seconds=SIGNS.get(action, 1) * (seconds or SNOOZE_SECONDS))
    else:
        return ask_for_value(HOW_MUCH, "seconds", durations, context)
    if reminder.repeat and day:
        return failed(
            "That one repeats, so I can change only its time.", "它是重复的，我只能改几点，不能改哪天。"
        )
    if isinstance(due := first_ring(first, reminder.repeat, now), Result):
        return due
    when = spoken_moment(due, reminder.repeat)
    reply = Text(f"I moved {name} to {when.en}.", f"已把{name}改到{when.zh}。")
    return lambda: context.store.reminders.move(reminder, due), reply


def bell_meant(args: Args, has_timer: bool, context: Context) -> Bell | None:
    """ "Snooze" is about what has just rung, and so is "five more minutes" if no timer is running."""
    bell, label = context.store.last_bell.within(SNOOZABLE_SECONDS), str(args["label"])
    if not bell or (label and not by_name(label, [bell.label], context)):
        return None
    wants_more = args["action"] == "add" and not (has_timer or context.detail("which_time"))
    return bell if args["action"] == "snooze" or wants_more else None


def changes(args: Args, context: Context) -> list[Change] | Response:
    for name, parser in (("seconds", durations), ("time", clock_times)):
        if context.unread(name):
            return ask_for_value(
                Text("Please say that part again.", "请把这部分再说一遍。"), name, parser, context
            )
    if int(args["seconds"] or 0) > LONGEST_SECONDS:
        return TOO_LONG
    action, found = args["action"], meant(args, context)
    has_timer = isinstance(found, list) and any(entry.kind == "timer" for entry in found)
    if bell := bell_meant(args, has_timer, context):
        return [snoozed(bell.label, int(args["seconds"] or SNOOZE_SECONDS), context)]
    if isinstance(found, Result):
        return found
    if action == "snooze" and not (has_timer or args["label"] or context.detail("which_time")):
        return failed(
            "Nothing has rung lately, so there is nothing to snooze.", "刚才没有响过铃，所以没有可以推迟的。"
        )
    if action in ("pause", "resume"):
        found = [
            each
            for each in found
            if isinstance(each.row, Timer) and bool(each.row.held) == (action == "resume")
        ] or found
    if len(found) > 1 and not context.detail("every"):
        return ask_which([entry.name for entry in found], "label", context)
    planned = []
    for entry in found:
        row = entry.row
        change = (
            of_timer(row, entry.name, args, context)
            if isinstance(row, Timer)
            else of_reminder(row, entry.name, args, context)
        )
        if not isinstance(change, tuple):
            return change
        planned.append(change)
    return planned


def act(args: Args, context: Context) -> Response:
    if not isinstance(planned := changes(args, context), list):
        return planned
    store = context.store

    def carry_out() -> Result:
        made = store.undo.recorded([store.timers, store.reminders], lambda: [deed() for deed, _ in planned])
        return Result(Outcome.DONE, sum((reply for _, reply in planned), NOTHING), made=made)

    return at_once(carry_out)


SKILL = Skill(
    name="change_timer",
    token=30,
    purpose=Text("change a timer or a reminder", "修改计时器或提醒"),
    arguments=(
        Said("label"),
        Choice("action", ("add", "subtract", "pause", "resume", "snooze", "move")),
        Number("seconds", durations),
        Number("time", clock_times),
        Number("date", dates),
    ),
    details=WHICH,
    examples=("Give the rice three more minutes", "把计时器暂停一下"),
    ignores_photo=True,
    undoes_first=True,
    act=act,
)
