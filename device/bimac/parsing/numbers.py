"""Numbers in digits, English or Chinese. Each is read whole, or not at all."""

import math
import re
from collections.abc import Iterator

from cn2an import cn2an
from text_to_num import alpha2digit

from bimac.parsing.words import Found, Span

UNITS = "one|two|three|four|five|six|seven|eight|nine"
TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_SMALL = rf"(?:(?:{TENS})(?:[ -](?:{UNITS})(?![a-z]))?|{TEENS}|{UNITS})(?![a-z])"
_HUNDREDS = rf"(?:(?:(?:a|{_SMALL}) )?hundred(?: (?:and )?{_SMALL})?|{_SMALL})"
_LARGE = rf"(?:(?:a|{_HUNDREDS}) (?:thousand|million|billion)(?![a-z]))"
_WHOLE = rf"(?:{_LARGE}(?:,? {_LARGE}){{0,2}}(?: (?:and )?{_HUNDREDS})?|{_HUNDREDS}|zero)"
_DECIMALS = rf"point(?: (?:{_SMALL}|zero|oh)(?![a-z]))+"
_ENGLISH = rf"(?<![a-z])(?:{_WHOLE}(?: {_DECIMALS})?|{_DECIMALS})(?![a-z])"
CHINESE_WHOLE = "[零〇一二两三四五六七八九十](?:[零〇一二两三四五六七八九十千万亿]|百(?!分之))*"
SMALL_WHOLE = rf"(?:\d{{1,2}}|{CHINESE_WHOLE})"
"""A part of a date or a time."""
_CHINESE = f"{CHINESE_WHOLE}(?:点[零一二三四五六七八九]+(?![十刻]))?"
_DIGITS = r"(?<![\d.])(?:(?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d+)?|(?<![a-z])\.\d+)(?!\d)"
SCALES = {
    " hundred": 1e2,
    " thousand": 1e3,
    " million": 1e6,
    " billion": 1e9,
    "千": 1e3,
    "万": 1e4,
    "亿": 1e8,
}
NUMBER = f"(?:{_DIGITS}(?:{'|'.join(SCALES)})?|{_ENGLISH}|{_CHINESE})"

PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
FRACTION = (
    rf"(?:(?<![\d/])\d{{1,2}}/\d{{1,2}}(?![\d/])|[½¼¾]"
    rf"|(?<![a-z])(?:(?:an?|{UNITS})[ -](?:{'|'.join(PARTS)})s?"
    rf"|half|quarter)(?![a-z])|{CHINESE_WHOLE}分之{CHINESE_WHOLE})"
)
_BEFORE_A_FRACTION = r"(?:[ -]and[ -](?:a (?=\d))?| (?=\d)| ?(?=[½¼¾])|又)"
MIXED = re.compile(rf"(?:(?P<whole>{NUMBER}){_BEFORE_A_FRACTION})?(?P<fraction>{FRACTION})")
AMOUNT = rf"(?:(?:{NUMBER}{_BEFORE_A_FRACTION})?{FRACTION}|{NUMBER})"
"""A number, a fraction, or both."""
IDIOMS = {"a couple": 2, "couple": 2, "a pair": 2, "pair": 2, "an": 1, "a": 1, "半": 0.5, "俩": 2, "仨": 3}

COUNT = re.compile(
    rf"(?P<dozens>{AMOUNT}|\ba\b|半)?(?: a)?[ -]?(?:dozen|(?<=[\d半一两二三四五六七八九十])打(?![包折开]))"
    r"(?P<half> and a half|半)?"
    rf"|(?P<plain>{AMOUNT}|\b(?:a )?(?:couple|pair)\b|[俩仨])(?P<percent> ?%| percent)?"
)
PERCENTAGE = re.compile(
    rf"(?P<half>\bhalf(?:way)?\b|一半)|(?P<all>百分之?百)|(?:百分之)?(?P<number>{NUMBER})(?P<tenths>成)?"
)
ANGLE = re.compile(rf"(?P<number>{NUMBER}) ?(?:degrees?|°|度)")
ORDINAL = re.compile(r"\b(?:first|second|third|fourth|fifth)\b|第[一二三四五]")


def counts(text: str) -> Iterator[Found]:
    for match in COUNT.finditer(text):
        count = value_of(match["plain"]) if match["plain"] else 12 * value_of(match["dozens"] or "a")
        count += 6 * bool(match["half"])
        if count >= 1 and count == int(count) and not match["percent"]:
            yield Found(Span(*match.span()), int(count))


def percentages(text: str) -> Iterator[Found]:
    for match in PERCENTAGE.finditer(text):
        if match["number"]:
            percent = value_of(match["number"]) * (10 if match["tenths"] else 1)
        else:
            percent = 50 if match["half"] else 100
        if 0 <= percent <= 100:
            yield Found(Span(*match.span()), round(percent))


def angles(text: str) -> Iterator[Found]:
    for match in ANGLE.finditer(text):
        if 0 <= (degrees := value_of(match["number"])) <= 360:
            yield Found(Span(*match.span()), round(degrees))


def ordinal(text: str) -> int | None:
    """The place that "the second one" names, from 0."""
    if not (found := ORDINAL.search(text)):
        return None
    return (
        int(value_of(found[0][1:]) if "第" in found[0] else alpha2digit(found[0], "en", threshold=0)[0]) - 1
    )


def value_of(amount: str) -> float:
    """Of an `AMOUNT` or an idiom. NaN, which is in no range, for numerals such as 十十."""
    if amount in IDIOMS:
        return IDIOMS[amount]
    try:
        if mixed := MIXED.fullmatch(amount):
            return value_of(mixed["whole"] or "0") + _fraction(mixed["fraction"])
        if re.fullmatch(_CHINESE, amount):
            # 两三 is "two or three", not 23.
            is_digits = len(amount) == 2 and not {*amount} & {*"十百千万亿"} and amount[0] != "零"
            return math.nan if is_digits else float(cn2an(amount.replace("两", "二"), "smart"))
        if scaled := re.fullmatch(rf"({_DIGITS})({'|'.join(SCALES)})?", amount):
            return float(scaled[1].replace(",", "")) * SCALES.get(scaled[2], 1)
        whole, _, decimals = re.sub("^a ", "one ", amount.replace(",", "")).partition("point ")
        digits = alpha2digit(decimals.replace("oh", "zero"), "en", threshold=0).replace(" ", "")
        return float(f"{alpha2digit(whole.strip() or 'zero', 'en', threshold=0)}.{digits}")
    except (ValueError, ZeroDivisionError):
        return math.nan


def _fraction(words: str) -> float:
    if words in "½¼¾":
        return {"½": 0.5, "¼": 0.25, "¾": 0.75}[words]
    if "分之" in words:
        below, above = words.split("分之")
        return value_of(above) / value_of(below)
    *counted, below = re.split("[ /-]", words)
    parts = PARTS.get(below) or PARTS.get(below.removesuffix("s")) or int(below)
    return value_of(counted[0] if counted else "1") / parts
