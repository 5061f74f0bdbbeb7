"""How often something comes round, as an iCalendar rule such as FREQ=WEEKLY;BYDAY=MO,TH."""

import re
from collections.abc import Iterator

from bimac.language import Text
from bimac.parsing.dates import CHINESE_WEEKDAYS, NTH, WEEK, WEEKDAY, WEEKDAYS, day_of_month, weekday_of
from bimac.parsing.numbers import NUMBER, value_of
from bimac.parsing.words import Found, Span

CODES = [name[:2].upper() for name in WEEKDAYS]
UNITS = {
    "DAILY": Text("day", "天"),
    "WEEKLY": Text("week", "周"),
    "MONTHLY": Text("month", "个月"),
    "YEARLY": Text("year", "年"),
}
FREQUENCIES = {
    "DAILY": "days?|daily|nightly|(?:morning|afternoon|evening|night)s?|[天日晚早]",
    "WEEKLY": f"weeks?|weekly|{WEEK}",
    "MONTHLY": "months?|monthly|月",
    "YEARLY": "years?|yearly|annually|年",
}
_DAY = f"[{CHINESE_WEEKDAYS}天]"
_EVERY = rf"(?:every|each|每) ?(?:隔(?P<between>{NUMBER})?|(?P<other>other)|(?P<count>{NUMBER}))? ?个?"
_EVERY_UNIT = re.sub(r"P<(\w+)>", r"P<\1_units>", _EVERY)
_DAYS = rf"{WEEKDAY}s?(?:(?:,? and |, | | (?:to|through|thru) ){WEEKDAY}s?)*"
_CHINESE_DAYS = rf"{WEEK}{_DAY}(?:[、,和跟到至]?{WEEK}?{_DAY}(?![点时十]))*"
REPEAT = re.compile(
    rf"(?<![a-z])(?:(?:{_EVERY}|每逢)?(?:(?P<working>(?:week|work|working) ?days?|工作日)"
    rf"|(?P<weekend>weekends?|周末)"
    rf"|(?:week on )?(?P<days>{_DAYS}|{_CHINESE_DAYS}))"
    rf"|(?:(?:the )?(?P<nth>{NTH}) of )?(?P<every>{_EVERY_UNIT}|天(?=天))?"
    rf"(?P<unit>{'|'.join(FREQUENCIES.values())})"
    rf"(?: on the (?P<nth_after>{NTH})|(?<=月)的?(?P<number>{NUMBER})[号日])?)(?![a-z])"
)


def repeats(text: str) -> Iterator[Found]:
    for match in REPEAT.finditer(text):
        if match["unit"] and not (match["every"] or match["unit"].endswith(("ly", "s"))):
            continue
        said = {name.removesuffix("_units"): words for name, words in match.groupdict().items() if words}
        # 每隔一天 skips one day, and so is every second day.
        is_skipping = "other" in said or "隔" in match[0]
        interval = value_of(said.get("count") or said.get("between") or "1") + is_skipping
        if not 1 <= interval <= 366 or interval % 1:
            continue
        frequency = next(
            (name for name, words in FREQUENCIES.items() if re.fullmatch(words, match["unit"] or "week"))
        )
        rule = f"FREQ={frequency}" + f";INTERVAL={interval:.0f}" * (interval > 1)
        if not match["unit"]:
            days = range(5) if match["working"] else (5, 6) if match["weekend"] else _weekdays(match["days"])
            rule += f";BYDAY={','.join(CODES[each] for each in days)}"
        elif nth := said.get("nth") or said.get("nth_after") or said.get("number"):
            if frequency != "MONTHLY" or not _is_day_of_month(nth):
                continue
            rule += f";BYMONTHDAY={day_of_month(nth)}"
        yield Found(Span(*match.span()), rule)


def spoken_repeat(rule: str) -> Text:
    parts = dict(part.split("=") for part in rule.split(";"))
    unit, interval = UNITS[parts["FREQ"]], parts.get("INTERVAL")
    words = (
        Text(f"every {interval} {unit.en}s", f"每{interval}{unit.zh}")
        if interval
        else Text(f"every {unit.en}", f"每{unit.zh}")
    )
    if number := parts.get("BYMONTHDAY"):
        return words + Text(f"on day {number}", f"{number}号")
    if "BYDAY" not in parts:
        return words
    days = [CODES.index(code) for code in parts["BYDAY"].split(",")]
    named = (
        Text("weekday", "个工作日")
        if days == [0, 1, 2, 3, 4]
        else Text(
            " and ".join(WEEKDAYS[each].title() for each in days),
            "、".join(f"周{CHINESE_WEEKDAYS[each]}" for each in days),
        )
    )
    return (
        words + Text(f"on {named.en}", f"的{named.zh.lstrip('个')}")
        if interval
        else Text(f"every {named.en}", f"每{named.zh}")
    )


def _is_day_of_month(words: str) -> bool:
    try:
        return 1 <= day_of_month(words) <= 31
    except ValueError:
        return False


def _weekdays(words: str) -> list[int]:
    days = [weekday_of(name) for name in re.findall(f"{WEEKDAY}|[{CHINESE_WEEKDAYS}天]", words)]
    if re.search(" to | thr|[到至]", words):
        days += [(days[0] + ahead) % 7 for ahead in range((days[-1] - days[0]) % 7)]
    return sorted({*days})
