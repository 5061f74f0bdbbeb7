"""Lengths of time, from words and into words."""

import re
from collections.abc import Iterator

from bimac.language import NOTHING, Text
from bimac.parsing.numbers import AMOUNT, FRACTION, NUMBER, value_of
from bimac.parsing.words import Found, Span

UNITS = ((3600, Text("hour", "小时")), (60, Text("minute", "分钟")), (1, Text("second", "秒")))
SECONDS_IN = {
    "weeks?|星期|周": 604800,
    "days?|天": 86400,
    "hours?|hrs?|h|小时|钟头": 3600,
    "刻钟?": 900,
    "minutes?|mins?|m|分钟|分(?!之)": 60,
    "seconds?|secs?|s|秒钟|秒": 1,
}
_UNIT = rf"(?:{'|'.join(SECONDS_IN)})(?![a-z])"
PART = re.compile(
    rf"(?P<amount>{AMOUNT}|(?<![a-z'])(?:(?:a )?couple|an?(?=[ -])|another(?= (?:hour|minute)\b))|[半俩仨])"
    rf"(?P<half> ?个半)?(?: of)?(?: an?)?(?: more| extra| ?个)?[ -]?(?P<unit>{_UNIT})"
    rf"(?:(?:[ -]and[ -](?P<fraction>{FRACTION})(?!(?: of)?(?: an?)?[ -]{_UNIT}))"
    rf"|(?P<half_after>半钟?)(?![分个小秒]))?"
)
JOINT = re.compile(r",?[ -]?(?:and |零|又)?")
_AFTER_A_LENGTH = (
    r"$|[,.!?。](?!\d)| (?:for|to|and|then|on|from|please|timer|countdown)\b| ?[的后之以吧倒计定]"
)
# "An hour twenty" and 三分二十 leave out the smaller unit.
REST = re.compile(rf"(?: and | ?零?)(?P<amount>{NUMBER})(?={_AFTER_A_LENGTH})")
# The minutes of 两点十五分 are no length.
AFTER_AN_HOUR = re.compile(r"[\d一二两三四五六七八九十][点时:] ?$")


def durations(text: str) -> Iterator[Found]:
    """Whole durations in seconds: "an hour and ten minutes" is one value, never two."""
    runs: list[list[re.Match[str]]] = []
    for part in PART.finditer(text):
        last = runs[-1][-1] if runs else None
        if last and JOINT.fullmatch(text, last.end(), part.start()) and _unit(part) < _unit(last):
            runs[-1].append(part)
        elif not AFTER_AN_HOUR.search(text, max(0, part.start() - 3), part.start()):
            runs.append([part])
    for run in runs:
        seconds, end, unit = sum(_amount(part) * _unit(part) for part in run), run[-1].end(), _unit(run[-1])
        rest = REST.match(text, end) if unit in (60, 3600) and _amount(run[-1]) % 1 == 0 else None
        if rest and value_of(rest["amount"]) in range(2, 60):
            seconds, end = seconds + value_of(rest["amount"]) * unit / 60, rest.end()
        if seconds >= 1:
            yield Found(Span(run[0].start(), end), round(seconds))


def with_amount(duration: str, amount: int) -> Iterator[int]:
    """The seconds that a duration would be with `amount` in place of each of its numbers in turn."""
    for part in PART.finditer(duration):
        changed = f"{duration[: part.start()]}{amount} {part['unit']}{duration[part.end() :]}"
        yield from (int(found.value) for found in durations(changed))


def length(seconds: int) -> Text:
    words = NOTHING
    for size, unit in UNITS:
        count, seconds = divmod(seconds, size)
        if count:
            words += Text(f"{count} {unit.en}{'s' if count > 1 else ''}", f"{count}{unit.zh}")
    return words


def _amount(part: re.Match[str]) -> float:
    halves = 0.5 * bool(part["half"] or part["half_after"])
    return value_of(part["amount"].replace("another", "an")) + value_of(part["fraction"] or "0") + halves


def _unit(part: re.Match[str]) -> int:
    return next(seconds for names, seconds in SECONDS_IN.items() if re.fullmatch(names, part["unit"]))
