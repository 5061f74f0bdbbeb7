"""Timers, alarms and reminders alike: what each is called, and which of them a request means."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from bimac.language import NOTHING, Language, Text
from bimac.parsing.dates import dates, days_of, spoken_date
from bimac.parsing.durations import durations, length
from bimac.parsing.keywords import keywords
from bimac.parsing.repeats import spoken_repeat
from bimac.parsing.times import PART_OF_DAY, clock_times, readings, spoken_time
from bimac.parsing.words import fold
from bimac.skills.shared.asking import not_made_out
from bimac.skills.shared.matching import by_name
from bimac.skills.signature import Choice, Number
from bimac.skills.skill import Args, Context, Outcome, Result, failed
from bimac.store import clock
from bimac.store.pending import Timer
from bimac.store.reminders import Reminder, next_ring

KINDS = {
    "timer": Text("timer", "计时器"),
    "alarm": Text("alarm", "闹钟"),
    "reminder": Text("reminder", "提醒"),
    "": Text("timer, alarm or reminder", "计时器、闹钟或提醒"),
}
VALUES = (Number("which_length", durations), Number("which_time", clock_times), Number("which_date", dates))
WHICH = (Choice("kind", ("", "timer", "alarm", "reminder")), Choice("every", ("", "all")), *VALUES)
"""The details that pick some out, beside a label."""

JUST_RANG_SECONDS = 120
LONGEST_SECONDS = 7 * 86400
TOO_LONG = failed("A timer can run for 7 days at most.", "计时器最长只能设7天。")
NO_DAEMON = Text("It can't ring until the daemon is running.", "不过要等后台服务运行后才会响铃。")
CLOCK_UNSET = Text(
    "My clock is not synchronised, so the time may be wrong.", "我的时钟还没有校准，时间可能不准。"
)


@dataclass(frozen=True)
class Entry:
    row: Timer | Reminder
    name: str
    """In the request's language. No other entry has it."""

    @property
    def kind(self) -> str:
        return "timer" if isinstance(self.row, Timer) else "reminder" if self.row.text else "alarm"

    @property
    def label(self) -> str:
        return self.row.label if isinstance(self.row, Timer) else self.row.text

    @property
    def due(self) -> datetime:
        return clock.now() + timedelta(seconds=self.row.left) if isinstance(self.row, Timer) else self.row.due


def caveats(context: Context, needs_clock: bool) -> Text:
    """What could keep something from ringing on time."""
    unset = CLOCK_UNSET if needs_clock and not clock.is_synchronised() else NOTHING
    return unset + (NOTHING if context.store.is_running("daemon") else NO_DAEMON)


def spoken_moment(first: datetime, repeat: str = "") -> Text:
    at, day = spoken_time(first.time()), spoken_date(first.date(), clock.now().date())
    if repeat:
        often = spoken_repeat(repeat)
        return Text(f"{at.en} {often.en}, next {day.en}", f"{often.zh}{at.zh}，下一次是{day.zh}")
    return Text(f"{at.en} {day.en}", f"{day.zh}{at.zh}")


def first_ring(start: datetime, repeat: str, now: datetime) -> datetime | Result:
    """From `start` on, or else the reply that it has passed."""
    first = next_ring(start, repeat, max(now, start - timedelta(seconds=1))) or start
    if first > now:
        return first
    when = spoken_moment(first, repeat)
    return failed(f"{when.en} has already passed.", f"{when.zh}已经过去了。")


def entries(context: Context) -> list[Entry]:
    """Soonest first."""
    rows: list[Timer | Reminder] = [*context.store.timers.current(), *context.store.reminders.where()[::-1]]
    found, seen = [], Counter[str]()
    for row in rows:
        seen[name := _name(row, context.language)] += 1
        number = Text(f" number {seen[name]}", f"（第{seen[name]}个）")[context.language] * (seen[name] > 1)
        found.append(Entry(row, name + number))
    return sorted(found, key=lambda entry: entry.due)


def meant(args: Args, context: Context) -> list[Entry] | Result:
    """Those that fit all that was said, or else the reply that there is none."""
    label, kind, found = str(args["label"]), str(context.detail("kind")), entries(context)
    if chosen := [entry for entry in found if entry.name == label]:
        return chosen
    if unread := next(filter(None, (context.unread(each.name) for each in WHICH)), None):
        return Result(Outcome.FAILED, not_made_out(unread))
    found = [entry for entry in found if _fits(entry, context)]
    if keywords(label):
        names = by_name(label, [entry.label for entry in found], context)
        found = [entry for entry in found if entry.label in names]
    # People call a labelled timer a reminder, and a labelled alarm is kept as one.
    is_loose = kind != "timer" and (
        label or context.detail("which_time") or (kind == "reminder" and not context.detail("every"))
    )
    of_kind = [entry for entry in found if kind in ("", entry.kind)]
    if fitting := of_kind or [entry for entry in found if is_loose and entry.label]:
        return fitting
    what = KINDS[kind]
    quotes = [context.step.details[each.name].quote for each in VALUES if context.detail(each.name)]
    if about := " ".join(filter(None, [label, *quotes])):
        return failed(f"You have no {what.en} for {about}.", f"没有{about}的{what.zh}。")
    return failed(f"You have no {what.en} set.", f"现在没有{what.zh}。")


def _fits(entry: Entry, context: Context) -> bool:
    row, (seconds, at, day) = entry.row, (context.detail(each.name) for each in VALUES)
    if seconds and not (isinstance(row, Timer) and row.seconds == seconds):
        return False
    if at and not (
        isinstance(row, Reminder)
        and _is_at(row.due.time(), str(at), context.step.details["which_time"].quote)
    ):
        return False
    if not day:
        return True
    days = days_of(str(day), clock.now().date())
    eve = datetime.combine(days.first, time.min) - timedelta(seconds=1) if days else datetime.max
    rings = entry.due if isinstance(row, Timer) else days and row.after(eve)
    return bool(days and rings and days.first <= rings.date() <= days.last)


def _is_at(rings: time, said: str, words: str) -> bool:
    """A part of the day, such as "my morning alarm", holds the hours around its usual one."""
    hours = 3 if re.fullmatch(PART_OF_DAY, fold(words)) else 0
    return any(
        rings == each or (hours and -hours - 1 <= rings.hour - each.hour < hours + 1)
        for each in readings(said)
    )


def _name(row: Timer | Reminder, language: Language) -> str:
    if isinstance(row, Timer):
        span = length(row.seconds)
        return Text(f"the timer for {row.label or span.en}", f"{row.label or span.zh}的计时器")[language]
    at, day = spoken_time(row.due.time()), spoken_date(row.due.date(), clock.now().date())
    often = spoken_repeat(row.repeat) if row.repeat else day
    when = Text(f"{at.en} {often.en}", often.zh + at.zh)
    if row.text:
        return Text(f'the reminder "{row.text}" at {when.en}', f"{when.zh}的提醒“{row.text}”")[language]
    return Text(f"the alarm at {when.en}", f"{when.zh}的闹钟")[language]
