from datetime import date, datetime

from bimac.language import NOTHING, Text
from bimac.parsing.dates import dates, days_of, whole_date
from bimac.parsing.durations import length
from bimac.parsing.times import spoken_time
from bimac.skills.shared.moments import date_said
from bimac.skills.shared.schedule import CLOCK_UNSET
from bimac.skills.shared.zones import zones_of
from bimac.skills.signature import Choice, Number, Said
from bimac.skills.skill import Args, Context, Outcome, Result, Skill, done, failed
from bimac.store import clock


def in_words(now: datetime, place: str = "") -> Text:
    at, day = spoken_time(now.time()), whole_date(now.date())
    return Text(
        f"It's {at.en}{f' in {place}' * bool(place)} on {day.en}.",
        f"{place}现在是{at.zh}{'整' * (not now.minute)}，{day.zh}。",
    )


def there(place: str, context: Context) -> datetime | Result:
    # Chinese names a country before its town, as in 日本东京.
    names = [place, *(place[cut:] for cut in range(2, len(place) - 1) if not place.isascii())]
    found = (
        zones_of(name) or zones_of(context.lexicon.translate(name.removesuffix("市"), "en")) for name in names
    )
    if not (zones := next(filter(None, found), None)):
        return failed(f"I don't know the time zone of {place}.", f"我不知道{place}的时区。")
    moments = [clock.now().astimezone(zone) for zone in zones]
    if len({moment.utcoffset() for moment in moments}) > 1:
        return failed(
            f"{place} has several time zones. Ask for a city.", f"{place}有好几个时区，请说一个城市。"
        )
    return moments[0]


def about_a_day(words: str, today: date, counts_down: bool) -> Result:
    if not (days := days_of(words, today)):
        return failed(f'I can\'t tell which day "{words}" is.', f"我不知道“{words}”是哪一天。")
    day, ahead = whole_date(days.first), (days.first - today).days
    if counts_down and ahead > 0:
        return done(f"{ahead} day{'s' * (ahead > 1)}, until {day.en}.", f"还有{ahead}天，是{day.zh}。")
    if days.first != days.last:
        last = whole_date(days.last)
        return done(f"From {day.en} to {last.en}.", f"从{day.zh}到{last.zh}。")
    return done(f"That {'was' if ahead < 0 else 'is'} {day.en}.", f"是{day.zh}。")


def difference(now: datetime, place: str) -> Text:
    ahead = round((now.replace(tzinfo=None) - clock.now()).total_seconds() / 60) * 60
    gap, side = length(abs(ahead)), Text("ahead of", "快") if ahead > 0 else Text("behind", "慢")
    return (
        Text(f"That is {gap.en} {side.en} here.", f"比这里{side.zh}{gap.zh}。")
        if ahead
        else Text("That is the same as here.", "和这里一样。")
    )


def act(args: Args, context: Context) -> Result:
    place, asked = str(args.get("place", "")), context.detail("asked")
    if isinstance(now := there(place, context) if place else clock.now(), Result):
        return now
    words = date_said(context) or context.unread("date")
    if asked == "conversion" and not place:
        return failed(
            "I can tell the time in a place, but not convert one.",
            "我能报某个地方现在的时间，但不会换算时间。",
        )
    if asked == "countdown" and not words:
        return failed("I can count the days to a date, but not to that.", "我只能算到某个日期还有几天。")
    if asked != "conversion" and words and days_of(words, now.date()) != (now.date(), now.date()):
        result = about_a_day(words, now.date(), asked == "countdown")
    else:
        result = Result(
            Outcome.DONE,
            in_words(now, place) + (difference(now, place) if asked == "conversion" else NOTHING),
        )
    return result if clock.is_synchronised() else Result(result.outcome, result.reply + CLOCK_UNSET)


SKILL = Skill(
    name="tell_time",
    token=12,
    purpose=Text("tell the time", "报时间"),
    arguments=(Said("place"), Number("date", dates)),
    details=(Choice("asked", ("time", "date", "countdown", "conversion")),),
    examples=("Have you got the time?", "现在几点钟了呀"),
    ignores_photo=True,
    informs=True,
    act=act,
)
