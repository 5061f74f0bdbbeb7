"""Times of day, from words and into words."""

import re
from collections.abc import Iterator
from datetime import time

from bimac.language import Text
from bimac.parsing.numbers import SMALL_WHOLE, TEENS, TENS, UNITS, value_of
from bimac.parsing.words import Found, Span

EITHER = "?"
"""Ends a time whose words do not say which half of the day it is in."""

# Each part of the day, the hour that it stands for alone, and the first hour that it can hold.
PARTS_OF_DAY = {
    r"midnight|午夜|半夜": (0, 20),
    r"凌晨": (5, 0),
    r"a\.? ?m\b\.?|a(?<=\da)\b|morning|早上|早晨|清晨|上午|早": (9, 0),
    r"noon|midday|lunch ?time|中午|正午": (12, 10),
    r"p\.? ?m\b\.?|p(?<=\dp)\b|afternoon|下午|午后": (15, 12),
    r"evening|傍晚": (18, 12),
    r"(?:to)?night|晚上|夜里|夜间|晚": (20, 17),
}
PART_OF_DAY = f"(?:{'|'.join(PARTS_OF_DAY)})"
_HOUR = rf"(?:2[0-4]|[01]?\d|twenty[ -](?:one|two|three)(?= hundred)|{TEENS}|{UNITS})"
_MINUTES = rf"(?:(?:{TENS})(?:[ -](?:{UNITS}))?|{TEENS}|(?:oh|zero|o) (?:{UNITS}))"
_BEFORE = rf"(?:a )?quarter|half|(?:[0-5]?\d|{_MINUTES}|{UNITS})(?: minutes?)?"
ENGLISH = re.compile(
    rf"(?<![\w:.])(?:(?P<offset>{_BEFORE}) (?P<side>past|after|to|till|before) |(?P<half>half) )?"
    rf"(?:(?P<named>(?:12 |twelve )?(?:noon|midday|midnight))|(?P<hour>{_HOUR})"
    rf"(?:[:. -]?(?P<minutes>[0-5]\d)|[ -](?P<words>{_MINUTES})|(?P<hundred> hundred(?: hours)?))?"
    rf"(?: ?o'? ?clock)?(?: ?(?:in the |at |this )?(?P<part>{PART_OF_DAY}))?)"
    r"(?![a-z\d]|[:.]\d|[ -](?:sec|min|hour|day|week))",
    re.ASCII,
)
CHINESE = re.compile(
    rf"(?:(?P<part>{PART_OF_DAY})的? ?)?(?:差(?P<early>{SMALL_WHOLE})(?P<early_unit>分钟?|刻))?"
    rf"(?<![\d周期拜])(?P<hour>{SMALL_WHOLE}) ?"
    rf"(?:[点时]钟?(?:(?P<half>半钟?)|整"
    rf"|(?P<short>差)?过? ?(?P<minutes>{SMALL_WHOLE})(?![个下次些起])(?P<unit> ?分钟?|刻钟?)?)?"
    rf"|:(?P<digits>[0-5]\d))"
)


def clock_times(text: str) -> Iterator[Found]:
    """As HH:MM on a 24-hour clock. A part of the day with no time beside it stands for its usual hour."""
    taken: list[Span] = []
    for pattern, read in ((CHINESE, _chinese), (ENGLISH, _english)):
        for match in pattern.finditer(text):
            is_chinese = not match[0].isascii()
            if (pattern is CHINESE) == is_chinese and not any(map(Span(*match.span()).overlap, taken)):
                taken.append(Span(*match.span()))
                if value := read(match):
                    yield Found(taken[-1], value)
    for match in re.finditer(rf"(?<![a-z])(?![ap]\.? ?m){PART_OF_DAY}", text):
        if not any(map(Span(*match.span()).overlap, taken)):
            yield Found(Span(*match.span()), f"{_part(match[0])[0]:02}:00")


def readings(value: str) -> list[time]:
    """Of one of `clock_times`: one, or else the morning's and the evening's."""
    said = time.fromisoformat(value.removesuffix(EITHER))
    return (
        [said.replace(hour=said.hour % 12 + half) for half in (0, 12)] if value.endswith(EITHER) else [said]
    )


def spoken_time(moment: time) -> Text:
    hour, parts = (
        moment.hour % 12 or 12,
        ((6, "凌晨"), (12, "上午"), (13, "中午"), (18, "下午"), (24, "晚上")),
    )
    part = next(name for end, name in parts if moment.hour < end)
    minutes = f"{moment.minute}分" if moment.minute else ""
    return Text(f"{hour}:{moment:%M} {'AM' if moment.hour < 12 else 'PM'}", f"{part}{hour}点{minutes}")


def _english(match: re.Match[str]) -> str:
    offset = 0.0
    if words := match["offset"] or match["half"]:
        offset = {"quarter": 15, "half": 30}.get(words.split()[-1]) or value_of(words.partition(" min")[0])
        offset *= -1 if match["side"] in ("to", "till", "before") else 1
    if match["named"]:
        return _clock(12, 0, offset, match["named"].split()[-1])
    minutes = value_of(re.sub("^(?:oh|zero|o) ", "", match["minutes"] or match["words"] or "0"))
    is_24_hour = match["hour"].startswith("0") or bool(match["hundred"])
    return _clock(value_of(match["hour"]), minutes, offset, match["part"], is_24_hour)


def _chinese(match: re.Match[str]) -> str:
    def minutes(count: str | None, unit: str | None) -> float:
        return value_of(count or "0") * (15 if "刻" in (unit or "") else 1)

    after = 30 if match["half"] else minutes(match["minutes"] or match["digits"], match["unit"])
    early = minutes(match["early"], match["early_unit"]) + (after if match["short"] else 0)
    return _clock(value_of(match["hour"]), 0 if match["short"] else after, -early, match["part"])


def _clock(hour: float, minutes: float, offset: float, part: str | None, is_24_hour: bool = False) -> str:
    """Empty if there is no such time."""
    if not (hour in range(25) and minutes in range(60) and abs(offset) < 60):
        return ""
    if part and 0 < hour <= 12:
        first = _part(part)[1]
        hour = first + (hour - first) % 12
    whole = int(hour * 60 + minutes + offset) % (24 * 60)
    return f"{whole // 60:02}:{whole % 60:02}" + EITHER * (not part and not is_24_hour and 0 < hour <= 12)


def _part(words: str) -> tuple[int, int]:
    words = {"a": "am", "p": "pm"}.get(words, words)
    return next(hours for names, hours in PARTS_OF_DAY.items() if re.fullmatch(names, words))
