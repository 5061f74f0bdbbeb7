"""Days, from words and into words. A date is kept as it was said, so that a routine's "tomorrow" moves on."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta
from text_to_num import alpha2digit

from bimac.language import NOTHING, Text
from bimac.parsing.numbers import NUMBER, SMALL_WHOLE, UNITS, value_of
from bimac.parsing.words import Found, Span

WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
CHINESE_WEEKDAYS = "一二三四五六日"
MONTHS = ["january", "february", "march", "april", "may", "june"]
MONTHS += ["july", "august", "september", "october", "november", "december"]
NEAR_DAYS = {
    "(?:the )?day after tomorrow|后天": 2,
    "(?:the )?day before yesterday|前天": -2,
    "大后天": 3,
    "tomorrow|明[天日儿]?": 1,
    "yesterday|昨[天日]?": -1,
    "today|tonight|this (?:morning|afternoon|evening)|(?:right )?now|今[天日儿]?|现在": 0,
}
HOLIDAYS = {
    "christmas eve|平安夜": (12, 24),
    "christmas(?: day)?|圣诞节?": (12, 25),
    "new year'?s eve": (12, 31),
    "new year(?:'?s)?(?: day)?|元旦": (1, 1),
    "valentine'?s(?: day)?|情人节": (2, 14),
    "halloween|万圣节": (10, 31),
    "国庆节?": (10, 1),
}

WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
WEEK = "(?:星期|礼拜|周)"
_MONTH = f"(?P<month>{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)})"
_ORDINALS = (
    r"first|second|third|fifth|eighth|ninth|twelfth|twentieth|thirtieth"
    r"|(?:four|six|seven|ten|eleven|\w+teen)th"
)
NTH = rf"(?:\d{{1,2}}(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -])?(?:{_ORDINALS}))"
_DAY = (
    rf"(?P<day>{NTH}|\d{{1,2}}(?![:\d]| ?[ap]\.?m)|(?:twenty|thirty)(?:[ -](?:{UNITS}))?"
    rf"|\w+teen|ten|eleven|twelve|{UNITS})"
)
_YEAR = r"(?:,? (?P<year>[12]\d{3}|(?:this|next) year))?"
_ON_A_WEEKDAY = rf"(?:(?P<weekday>{WEEKDAY}),? )?"
_AMOUNT = rf"(?P<count>{NUMBER}|an?|a couple|半)(?: of)?[ -]?个?"
_CHINESE_YEAR = r"(?:(?P<year>\d{4}|[今明])年)?"
_UNIT = rf"(?P<unit>day|week|fortnight|month|year|天|{WEEK}|月|年)s?"
# The 下 of 记一下周三 is no "next".
_WHICH = "this coming|this|coming|next|last|(?<!一)下下?一?个?|(?<![早晚马])上一?个?|这一?个?|本"


class Days(NamedTuple):
    first: date
    last: date


Read = Callable[[re.Match[str], date], date | Days]


def dates(text: str) -> Iterator[Found]:
    """The longest readings, each with its own words as its value."""
    taken: list[Span] = []
    found = [Span(*match.span()) for pattern in FORMS for match in pattern.finditer(text)]
    for span in sorted(found, key=lambda span: span.start - span.end):
        if not any(map(span.overlap, taken)):
            taken.append(span)
    return (Found(span, text[slice(*span)]) for span in sorted(taken))


def days_of(words: str, today: date) -> Days | None:
    """What one of `dates` means. A day without a year is the next such day. None if there is none."""
    for pattern, read in FORMS.items():
        if match := pattern.fullmatch(words):
            try:
                days = read(match, today)
            except (ValueError, OverflowError):
                return None
            return days if isinstance(days, Days) else Days(days, days)
    return None


def spoken_date(then: date, today: date) -> Text:
    """To follow a verb: "today", or "on Friday, March 5"."""
    near = {0: Text("today", "今天"), 1: Text("tomorrow", "明天"), -1: Text("yesterday", "昨天")}
    whole = whole_date(then, with_year=then.year != today.year)
    return near.get((then - today).days) or Text(f"on {whole.en}", whole.zh.replace("，", ""))


def whole_date(then: date, with_year: bool = True) -> Text:
    year = Text(f", {then.year}", f"{then.year}年") if with_year else NOTHING
    return Text(
        f"{WEEKDAYS[then.weekday()].title()}, {MONTHS[then.month - 1].title()} {then.day}{year.en}",
        f"{year.zh}{then.month}月{then.day}日，星期{CHINESE_WEEKDAYS[then.weekday()]}",
    )


def day(timestamp: float) -> Text:
    return spoken_date(date.fromtimestamp(timestamp), date.today())


def weekday_of(name: str) -> int:
    if name in WEEKDAYS:
        return WEEKDAYS.index(name)
    return int(name) - 1 if name.isdigit() else CHINESE_WEEKDAYS.index(name.replace("天", "日"))


def day_of_month(words: str) -> int:
    return int(value_of(re.sub("(?<=[0-9])(?:st|nd|rd|th)", "", alpha2digit(words, "en", threshold=0))))


def _on_calendar(match: re.Match[str], today: date) -> date:
    said = match.groupdict()
    name, number = said.get("month") or "", day_of_month(said["day"])
    month = next((at for at, each in enumerate(MONTHS, 1) if name and each.startswith(name)), None)
    month = month or (int(value_of(name)) if name else None)
    year = {"this year": today.year, "今": today.year, "next year": today.year + 1, "明": today.year + 1}.get(
        said.get("year") or ""
    ) or int(said.get("year") or 0)
    if year and month:
        return date(year, month, number)
    which = _offset(said.get("which"))
    for ahead in range(8 * 12) if which is None else [which]:  # Eight years hold a February 29.
        first = today + relativedelta(months=ahead, day=1)
        then = first + timedelta(number - 1)
        if then.month == first.month == (month or first.month) and (then >= today or which is not None):
            if said.get("weekday") and weekday_of(said["weekday"]) != then.weekday():
                break  # One of the two was misheard.
            return then
    raise ValueError(match[0])


def _on_weekday(match: re.Match[str], today: date) -> date:
    """A week begins on Monday, and "next Friday" is the Friday of next week."""
    ahead, which = (
        weekday_of(match["weekday"]) - today.weekday(),
        match["which"] or match.groupdict().get("week"),
    )
    weeks = _offset(which)
    is_coming = weeks is None or (which or "").endswith(("this", "coming"))
    return today + timedelta(ahead % 7 if weeks is None or is_coming else ahead + 7 * weeks)


def _in_period(match: re.Match[str], today: date) -> Days:
    offset, period = _offset(match["which"]) or 0, match["period"]
    if period in ("month", "月"):
        first = today + relativedelta(months=offset, day=1)
        return Days(first, first + relativedelta(day=31))
    monday = today + timedelta(7 * offset - today.weekday())
    return Days(monday + timedelta(5 * (period in ("weekend", "周末"))), monday + timedelta(6))


def _from_now(match: re.Match[str], today: date) -> date:
    return today + _stretch(match) * (-1 if match[0].endswith(("ago", "前")) else 1)


def _stretch(match: re.Match[str]) -> relativedelta:
    count, unit = value_of(match["count"].replace("few", "3").replace("几", "3")), match["unit"]
    if months := {"month": 1, "月": 1, "year": 12, "年": 12}.get(unit):
        return relativedelta(months=count * months)  # type: ignore[arg-type]  # It refuses a fraction.
    return relativedelta(days=int(count * {"day": 1, "天": 1, "fortnight": 14}.get(unit, 7)))


def _offset(which: str | None) -> int | None:
    if not which:
        return None
    return which.count("下") + ("next" in which) - ("上" in which or "last" in which)


def _near(days: int) -> Read:
    return lambda match, today: today + timedelta(days)


def _yearly(on: Callable[[int], date]) -> Read:
    return lambda match, today: on(today.year) if on(today.year) >= today else on(today.year + 1)


def _holiday(month: int, number: int) -> Read:
    return _yearly(lambda year: date(year, month, number))


_FORMS: dict[str, Read] = {
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)": _on_calendar,
    rf"{_ON_A_WEEKDAY}{_MONTH}\.? (?:the )?{_DAY}{_YEAR}": _on_calendar,
    rf"{_ON_A_WEEKDAY}(?:the )?{_DAY} (?:of )?{_MONTH}{_YEAR}": _on_calendar,
    rf"{_ON_A_WEEKDAY}(?:the )?(?P<day>{NTH})(?: (?:of )?(?P<which>this|next) month)?": _on_calendar,
    rf"{_CHINESE_YEAR}(?:(?P<which>{_WHICH})月的?|(?P<month>{SMALL_WHOLE})月份?)?"
    rf"(?P<day>{SMALL_WHOLE})[号日]": _on_calendar,
    rf"{_CHINESE_YEAR}(?P<month>{SMALL_WHOLE})月(?P<day>{SMALL_WHOLE})(?![点时])": _on_calendar,
    rf"(?:(?P<which>{_WHICH})(?: week(?: on|'s)?)? )?(?P<weekday>{WEEKDAY})"
    rf"(?: (?:of )?(?P<week>(?:this|next) week))?": _on_weekday,
    rf"(?:(?P<which>{_WHICH})(?:{WEEK}的?(?={WEEK}))?)?"
    rf"{WEEK}(?P<weekday>[{CHINESE_WEEKDAYS}天1-7])": _on_weekday,
    rf"(?:(?P<which>{_WHICH}|the) ?)?(?P<period>weekend|周末)": _in_period,
    rf"(?P<which>{_WHICH}|the) ?(?P<period>week|month|月|{WEEK})": _in_period,
    rf"(?:in |过)?{_AMOUNT}{_UNIT}(?:'? time| from (?:now|today)| ago|[之以]?[后前])?": _from_now,
    rf"(?:(?:the )?(?:next|coming) |未来|接下来的?|最近|这)"
    rf"(?P<count>{NUMBER}|few|几) ?个?{_UNIT}": lambda match, today: Days(
        today, today + _stretch(match) - timedelta(1)
    ),
    "easter(?: sunday)?|复活节": _yearly(easter),
    **{names: _near(days) for names, days in NEAR_DAYS.items()},
    **{names: _holiday(*when) for names, when in HOLIDAYS.items()},
}
_EDGE = r"(?!(?<=[a-z])[a-z]|(?<=\d)\d)"
FORMS = {re.compile(rf"{_EDGE}(?:{form}){_EDGE}"): read for form, read in _FORMS.items()}
