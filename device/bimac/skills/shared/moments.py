"""From a time and a date as they were said to the moment that they mean."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from bimac.language import Text
from bimac.parsing.dates import dates, days_of
from bimac.parsing.durations import durations
from bimac.parsing.times import clock_times, readings
from bimac.parsing.words import Found, fold
from bimac.skills.shared.asking import ask_for_value
from bimac.skills.skill import Context, Missing
from bimac.store import clock

# Unless it is said, nobody means a reminder before seven, or an alarm before four.
EARLIEST_REMINDER, EARLIEST_ALARM = 7, 4


def settled(said: str, half_of_day: str, day: str, is_alarm: bool, repeats: bool = False) -> str:
    """A time as HH:MM. Where the words leave its half of the day open, it is the next at a waking hour."""
    options, now = readings(said), clock.now()
    if len(options) > 1 and half_of_day:
        # Twelve "tonight" is midnight.
        is_midnight = options[0].hour == 0 and day in ("tonight", "今")
        return f"{options[half_of_day == 'pm' and not is_midnight]:%H:%M}"
    options = [
        each for each in options if each.hour >= (EARLIEST_ALARM if is_alarm else EARLIEST_REMINDER)
    ] or options
    days = days_of(day, now.date())
    is_today = not repeats and (not days or days.first == now.date())
    return f"{next((each for each in options if is_today and each > now.time()), options[0]):%H:%M}"


def times_and_delays(text: str) -> Iterator[Found]:
    """An answer to "When?" may also be "in twenty minutes", which is rounded up to the minute."""
    yield from clock_times(text)
    for characters, seconds in durations(text):
        if int(seconds) < 86400:
            yield Found(characters, f"{clock.now() + timedelta(seconds=int(seconds) + 59):%H:%M}")


def nearest(said: str, earlier: time) -> time:
    """For "make it eight", of something at seven in the evening."""
    return min(readings(said), key=lambda each: abs((each.hour - earlier.hour + 12) % 24 - 12))


def date_said(context: Context) -> str:
    """A date that no argument holds is not dropped, since the wrong day would then pass for the right one."""
    step = context.step
    rest = step.words
    for arg in step.args.values():
        rest = rest.replace(arg.quote, " ") if arg.quote else rest
    loose = [] if step.correction or context.unread("date") else list(dates(fold(rest)))
    return str(step.values.get("date") or (loose[0].value if len(loose) == 1 else ""))


def one_day(words: str, context: Context) -> date | Missing | None:
    """None if no date was said."""
    days = days_of(words, clock.now().date())
    if days and days.first == days.last:
        return days.first
    if not words and not context.unread("date"):
        return None
    question = Text("On which day?", "是哪一天？")
    unreal = Text(f"There is no {words}.", f"没有{words}这一天。")
    return ask_for_value(unreal + question if words and not days else question, "date", dates, context)


def first_moment(at: time, day: date | None, words: str) -> datetime:
    """It may be past, if a day was said that cannot mean a later one."""
    now = clock.now()
    moment = datetime.combine(day or now.date(), at)
    if moment > now:
        return moment
    # The small hours of "tonight" are tomorrow's, and this morning's "Friday" is next week's.
    if not day or (words in ("tonight", "今") and at.hour < EARLIEST_ALARM):
        return moment + timedelta(1)
    later = days_of(words, now.date() + timedelta(1))
    return (
        datetime.combine(later.first, at)
        if later and day == now.date() and later.first > day + timedelta(1)
        else moment
    )
