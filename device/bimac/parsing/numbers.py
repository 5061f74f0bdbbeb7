"""Counts, durations and percentages, in digits, English or Chinese."""

import re
from collections.abc import Iterator

from cn2an import cn2an
from text_to_num import alpha2digit

from bimac.parsing.words import Found, Span

_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_SMALL = rf"(?:(?:{_TENS})(?:[ -](?:{_UNITS}))?|{_TEENS}|{_UNITS})(?![a-z])"
_HUNDREDS = rf"(?:(?:(?:a|{_UNITS}) )?hundred(?: (?:and )?{_SMALL})?|{_SMALL})"
_WHOLE = rf"(?:(?:a|{_HUNDREDS}) thousand(?: (?:and )?{_HUNDREDS})?|{_HUNDREDS}|zero)"
_ENGLISH = rf"(?<![a-z]){_WHOLE}(?: point (?:{_UNITS}))?(?![a-z])"
_CHINESE = (
    "[零〇一二两三四五六七八九十](?:[零〇一二两三四五六七八九十千万]|百(?!分之))*(?:点[一二三四五六七八九])?"
)
_DIGITS = r"(?<![\d.])(?:\d{1,3}(?:,\d{3})+|\d{1,6})(?:\.\d+)?(?!\d)"
NUMBER = f"(?:{_DIGITS}|{_ENGLISH}|{_CHINESE})"

IDIOMS = {
    "three quarters of an": 0.75,
    "a quarter of an": 0.25,
    "quarter of an": 0.25,
    "a quarter": 0.25,
    "a couple of": 2,
    "a couple": 2,
    "couple of": 2,
    "a half": 0.5,
    "half an": 0.5,
    "half a": 0.5,
    "half": 0.5,
    "an": 1,
    "a": 1,
    "半": 0.5,
    "俩": 2,
    "仨": 3,
}
_AMOUNT = rf"(?:{NUMBER}|(?<![a-z])(?:{'|'.join(IDIOMS)})(?![a-z]))"

COUNT = re.compile(
    rf"(?P<dozens>{_AMOUNT})?[ -]?(?:dozen|(?<=[\d半一两二三四五六七八九十])打(?![包折开]))"
    rf"|(?P<plain>{NUMBER}|\b(?:a )?(?:couple|pair)\b|[俩仨])"
)

SECONDS_IN = {
    "days?|天": 86400,
    "hours?|hrs?|h|小时|钟头": 3600,
    "刻钟": 900,
    "minutes?|mins?|m|分钟|分": 60,
    "seconds?|secs?|s|秒钟|秒": 1,
}
DURATION_PART = re.compile(
    rf"(?P<amount>{_AMOUNT})(?P<half>[ -]and[ -]a[ -]half| ?个半)?(?: more| ?个)?[ -]?"
    rf"(?P<unit>{'|'.join(SECONDS_IN)})(?![a-z])"
    r"(?P<half_after> and a half(?![ -](?:hour|min|sec))|半钟?(?![分个小秒]))?"
)
DURATION_JOINT = re.compile(r",? ?(?:and |零|又)?")
PERCENTAGE = re.compile(
    rf"(?P<half>\bhalf(?:way)?\b|一半)|(?P<all>百分之?百)|(?P<number>{NUMBER})(?P<tenths>成)?"
)
ANGLE = re.compile(rf"(?P<number>{NUMBER}) ?(?:degrees?|°|度)")


def counts(text: str) -> Iterator[Found]:
    for match in COUNT.finditer(text):
        if plain := match["plain"]:
            count = 2 if plain.endswith(("couple", "pair")) else _value(plain)
        else:
            count = 12 * _value(match["dozens"] or "a")
        if count >= 1 and count == int(count):
            yield Found(Span(*match.span()), int(count))


def durations(text: str) -> Iterator[Found]:
    """Whole durations in seconds: "an hour and ten minutes" is one value, never two."""
    runs: list[list[re.Match[str]]] = []
    for part in DURATION_PART.finditer(text):
        last = runs[-1][-1] if runs else None
        if last and DURATION_JOINT.fullmatch(text, last.end(), part.start()) and _unit(part) < _unit(last):
            runs[-1].append(part)
        else:
            runs.append([part])
    for run in runs:
        seconds = sum(
            (_value(part["amount"]) + 0.5 * bool(part["half"] or part["half_after"])) * _unit(part)
            for part in run
        )
        if seconds >= 1:
            yield Found(Span(run[0].start(), run[-1].end()), round(seconds))


def with_amount(duration: str, amount: int) -> Iterator[int]:
    """The seconds that a duration would be with `amount` in place of each of its numbers in turn."""
    for part in DURATION_PART.finditer(duration):
        changed = f"{duration[: part.start()]}{amount} {part['unit']}{duration[part.end() :]}"
        yield from (int(found.value) for found in durations(changed))


def percentages(text: str) -> Iterator[Found]:
    for match in PERCENTAGE.finditer(text):
        if match["number"]:
            percent = _value(match["number"]) * (10 if match["tenths"] else 1)
        else:
            percent = 50 if match["half"] else 100
        if 0 <= percent <= 100:
            yield Found(Span(*match.span()), round(percent))


def angles(text: str) -> Iterator[Found]:
    for match in ANGLE.finditer(text):
        if 0 <= (degrees := _value(match["number"])) <= 360:
            yield Found(Span(*match.span()), round(degrees))


def _unit(part: re.Match[str]) -> int:
    return next(seconds for names, seconds in SECONDS_IN.items() if re.fullmatch(names, part["unit"]))


def _value(amount: str) -> float:
    """NaN for numerals that make no number, such as 十十: it fails every range check."""
    if amount in IDIOMS:
        return IDIOMS[amount]
    try:
        if re.fullmatch(_CHINESE, amount):
            # 两三 is "two or three", not 23.
            return float(cn2an(amount, "strict" if len(amount) == 2 else "smart"))
        return float(alpha2digit(amount.removeprefix("a "), "en", threshold=0).replace(",", ""))
    except ValueError:
        return float("nan")
