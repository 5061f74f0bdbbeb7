"""Random phone numbers, addresses, counts and durations, in the forms that people say and type."""

import random
import re
import string
from collections.abc import Callable

from cn2an import an2cn

from bimac.language import Language

# fmt: off
ONES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
        "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]

PHONES = {
    "en": ["##########", "###-###-####", "### ### ####", "(###) ###-####", "+1##########", "+1 ### ### ####",
           "###-####", "07### ######", "+44 #### ######", "###.###.####", "#####"],
    "zh": ["1##########", "1##########", "1## #### ####", "1##-####-####", "+86 1##########", "09########",
           "###-###-####", "+1##########", "#####"],
}
MAILBOXES = """info team sales me boss admin support contact help jobs news billing shop service mail orders
    school club studio clinic home work anna joe kim tom lucy david emma jack mary peter sam lily kevin grace
    alex ben chris helen mark nina paul rose tony smith brown jones miller park li wang zhang liu chen yang
    zhao huang wu zhou lin ming hua jun ting fang lei na tao xiaoming xiaoli sunny green blue star river"""
HOSTS = "outlook hotmail yahoo icloud 126 sina foxmail sohu proton company university"
COUNTS = {"en": ["a dozen", "half a dozen", "two dozen", "a couple", "two and a half dozen",
                 "a dozen and a half"],
          "zh": ["两", "一"]}
DURATIONS = {
    "en": ["half an hour", "an hour", "a minute", "an hour and a half", "a quarter of an hour",
           "a couple of minutes", "{n} and a half minutes", "{n} hours and {m} minutes",
           "{n} minutes {m} seconds", "{m} mins", "{n} hours", "{m} seconds", "{m} seconds",
           "{n} hours {m}", "{n} and a quarter hours", "{n}.5 hours", ".25 hours",
           "{n} 1/2 minutes", "a third of an hour",
           *["{m} minutes"] * 10],
    "zh": ["半小时", "半个小时", "一个半小时", "一刻钟", "一分半", "半分钟", "{n}小时{m}分钟", "{n}分{m}秒",
           "{n}个小时", "{n}小时{m}", "{n}个半钟头", "{n}小时三刻",
           "{n}小时", "{m}秒", "{m}秒钟", *["{m}分钟"] * 8],
}
LONG_UNITS = {"en": [" seconds", " minutes"], "zh": ["秒", "秒", "秒钟", "分钟"]}
# fmt: on


def number(value: int, rng: random.Random, language: Language) -> str:
    if rng.random() < 0.4 or value > 99:
        return str(value)
    if language == "zh":
        return "两" if value == 2 else str(an2cn(value))
    tens, ones = divmod(value, 10)
    return ONES[value] if value < 20 else TENS[tens - 2] + (rng.choice(" -") + ONES[ones] if ones else "")


def phone(rng: random.Random, language: Language) -> str:
    drawn = [rng.choice(string.digits)]

    def digit(_: re.Match[str]) -> str:
        """Runs of one digit are commoner than chance, and the hardest to hear."""
        drawn.append(drawn[-1] if rng.random() < 0.25 else rng.choice(f"0{string.digits}"))
        return drawn[-1]

    written = re.sub("#", digit, rng.choice(PHONES[language]))
    if rng.random() > 0.15:
        return written
    digits = [int(digit) for digit in written if digit.isdigit()]
    if language == "en":
        return " ".join(ONES[digit] for digit in digits)
    return "".join("零幺二三四五六七八九"[digit] for digit in digits)


def email(rng: random.Random, language: Language) -> str:
    def word() -> str:
        if rng.random() < 0.8:
            return rng.choice(MAILBOXES.split())
        return "".join(
            rng.choice("bcdfghjklmnprstwxyz") + rng.choice("aeiou") for _ in range(rng.randint(1, 3))
        )

    local = rng.choice(
        [word(), word(), f"{word()}.{word()}", f"{word()}_{word()}", f"{word()}{rng.randint(1, 999)}"]
    )
    host = rng.choice(["example", "example", "gmail", "qq", "163", rng.choice(HOSTS.split()), word(), word()])
    address = f"{local}@{host}.{rng.choice(['com', 'com', 'org', 'net', 'cn', 'co.uk', 'edu'])}"
    if language == "en" and rng.random() < 0.15:
        spoken = address.replace("@", " at ").replace("_", rng.choice([" underscore ", " dash ", " "]))
        return spoken.replace(".", rng.choice([".", " dot "]))
    if language == "zh" and rng.random() < 0.1:
        if rng.random() < 0.3:
            address = "".join(
                rng.choices("零一二三四五六七八九", k=rng.randint(5, 10))
            ) + address.removeprefix(local)
        return address.replace("@", "艾特").replace(".", rng.choice([".", "点"]))
    return address


def count(rng: random.Random, language: Language) -> str:
    if rng.random() < 0.2:
        return rng.choice(COUNTS[language])
    return number(rng.randint(1, rng.choice([6, 12, 30])), rng, language)


def duration(rng: random.Random, language: Language) -> str:
    if rng.random() < 0.06:
        value = rng.choice([10, 100, 100]) * rng.randint(6, 50)
        figures = (
            str(an2cn(value)).replace("二千", "两千") if language == "zh" and rng.random() < 0.6 else value
        )
        return f"{figures}{rng.choice(LONG_UNITS[language])}"
    few, many = (number(rng.randint(2, most), rng, language) for most in (5, rng.choice([20, 59])))
    return rng.choice(DURATIONS[language]).format(n=few, m=many)


def duration_adjective(rng: random.Random, language: Language) -> str:
    unit = rng.choice(["minute", "minute", "minute", "second", "hour"])
    return number(rng.randint(1, 45), rng, language) + rng.choice(" -") + unit


def figure(rng: random.Random, language: Language) -> str:
    """Any number in a sum."""
    value = rng.randint(2, rng.choice([12, 12, 99, 99, 999, 20_000]))
    if rng.random() < 0.12:
        return f"{value % 200}.{rng.randint(1, 99)}"
    if value < 100 or rng.random() < 0.6:
        return number(value, rng, language)
    if language == "zh":
        return str(an2cn(value))
    hundreds, rest = divmod(value % 900 + 100, 100)
    return f"{ONES[hundreds]} hundred" + f"{rng.choice([' and ', ' '])}{number(rest, rng, language)}" * bool(
        rest
    )


def percent(rng: random.Random, language: Language) -> str:
    return number(rng.choice([rng.randint(0, 100), 10 * rng.randint(1, 10)]), rng, language)


VALUES: dict[str, Callable[[random.Random, Language], str]] = {
    make.__name__: make for make in (phone, email, count, duration, duration_adjective, figure, percent)
}
