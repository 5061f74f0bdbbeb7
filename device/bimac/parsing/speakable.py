"""Money, dates, times, fractions, signs and units, rewritten as a person would say them.

The English voice reads whole numbers, decimals and ordinals well, so those stay in digits.
"""

import re
from collections.abc import Callable

from cn2an import an2cn

from bimac.language import Language, Text
from bimac.parsing.dates import MONTHS
from bimac.parsing.numbers import PARTS

Rewrites = dict[str, str | Callable[[re.Match[str]], str]]

CURRENCIES = {
    "$": Text("dollar", "美元"),
    "£": Text("pound", "英镑"),
    "€": Text("euro", "欧元"),
    "¥": Text("yuan", "元"),
}
UNITS = {
    "km/h": Text("kilometres an hour", "公里每小时"),
    "mph": Text("miles an hour", "英里每小时"),
    "km²|km2": Text("square kilometres", "平方公里"),
    "m²|m2": Text("square metres", "平方米"),
    "km": Text("kilometres", "公里"),
    "cm": Text("centimetres", "厘米"),
    "mm": Text("millimetres", "毫米"),
    "m": Text("metres", "米"),
    "ft": Text("feet", "英尺"),
    "kg": Text("kilograms", "千克"),
    "mg": Text("milligrams", "毫克"),
    "g": Text("grams", "克"),
    "lbs?": Text("pounds", "磅"),
    "oz": Text("ounces", "盎司"),
    "m[lL]": Text("millilitres", "毫升"),
    "L": Text("litres", "升"),
    "kcal": Text("kilocalories", "千卡"),
    "°C|℃": Text("degrees Celsius", "度"),
    "°F|℉": Text("degrees Fahrenheit", "华氏度"),
    "°": Text("degrees", "度"),
}
ROMAN = {"I": 1, "V": 5, "X": 10}

_NUMBER = r"\d+(?:\.\d+)?"
_YEAR = r"(?:1[1-9]|20)\d\d"
_MONTH = "|".join(MONTHS).title()
_BEFORE_A_YEAR = rf"\b(?:[Ii]n|[Ss]ince|of|from|until|by|year|{_MONTH}) |(?:st|nd|rd|th), "
_AFTER_A_COUNT = r"\.\d| (?!(?:was|is|as|has)\b)[a-z]+s\b"
_SIGN = r"(?<![\w.)])[-−](?=[$£€¥]?\d)"
_MONEY = rf"([$£€¥])({_NUMBER})"
_FRACTION = r"(?<![\d/.])(\d{1,2})/(\d{1,2})(?![\d/])"
_ISO_DATE = r"(?<![\d-])(\d{4})[-/](0?[1-9]|1[0-2])[-/](0?[1-9]|[12]\d|3[01])(?![\d-])"
_THOUSANDS = r"(?<![\d,.])\d{1,3}(?:,\d{3})+(?![\d])"


def speakable(text: str, language: Language) -> str:
    for pattern, replacement in REWRITES[language].items():
        text = re.sub(pattern, replacement, text, flags=re.ASCII)
    return text


def _units(language: Language) -> Rewrites:
    def named(words: str) -> Callable[[re.Match[str]], str]:
        if language == "zh":
            return lambda found: found[1] + words
        one = re.sub("(?<!iu)s(?= |$)", "", words.replace("feet", "foot"), count=1)
        return lambda found: f"{found[1]} {one if found[1] == '1' else words}"

    return {rf"({_NUMBER}) ?(?:{signs})(?![\w/²'])": named(unit[language]) for signs, unit in UNITS.items()}


def _money(found: re.Match[str]) -> str:
    name, (whole, _, cents) = CURRENCIES[found[1]].en, found[2].partition(".")
    name += "s" * (name != "yuan" and (whole != "1" or bool(found[3]) or len(cents) not in (0, 2)))
    if found[3] or len(cents) not in (0, 2):
        return f"{found[2]}{found[3] or ''} {name}"
    if whole == "0" and int(cents or 0):
        return f"{int(cents)} {'pence' if found[1] == '£' else 'cents'}"
    return f"{whole} {name}" + f" {int(cents or 0)}" * bool(int(cents or 0))


def _year(digits: str) -> str:
    century, rest = divmod(int(digits), 100)
    if century == 20 and rest < 10:
        return digits
    return f"{century} {'hundred' if not rest else f'oh {rest}' if rest < 10 else rest}"


def _years(found: re.Match[str]) -> str:
    """The second may leave out its century."""
    return f"{_year(found[1])} to {_year((found[1][:2] + found[2])[-4:])}"


def _nth(number: int) -> str:
    return f"{number}{'th' if number in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _roman(letters: str) -> int:
    values = [ROMAN[letter] for letter in letters]
    return sum(-value if value < max(values[at:]) else value for at, value in enumerate(values))


def _fraction(found: re.Match[str]) -> str:
    whole, above, below, noun = found[1], int(found[2]), int(found[3]), found[4]
    part = next((name for name, size in PARTS.items() if size == below), None)
    if not part or above >= below:
        return found[0].replace("/", " over ")
    words = f"a {part}" if above == 1 else f"{above} {part}s"
    if whole:
        return f"{whole}and {words}{noun or ''}"
    return (f"half a{noun}" if below == 2 else f"{words} of a{noun}") if noun else words


def _time(found: re.Match[str]) -> str:
    hour, minutes = int(found[1]), int(found[2])
    past = f" oh {minutes}" if 0 < minutes < 10 else f" {minutes}" if minutes else ""
    return f"{hour}{past}{found[3] or ''}" + (" o'clock" if hour <= 12 else " hundred") * (
        not minutes and not found[3]
    )


def _by_digit(digits: str) -> str:
    return "".join("零一二三四五六七八九"[int(digit)] for digit in digits)


def _in_chinese(found: re.Match[str]) -> str:
    whole, _, decimals = found[0].partition(".")
    is_code = len(whole) > 16 or (len(whole) > 1 and whole[0] == "0")
    words = _by_digit(whole) if is_code else re.sub("^二(?=[千万亿])", "两", an2cn(whole))
    return words + f"点{_by_digit(decimals)}" * bool(decimals)


REWRITES: dict[Language, Rewrites] = {
    "en": {
        _THOUSANDS: lambda found: found[0].replace(",", ""),
        _ISO_DATE: lambda found: f"{MONTHS[int(found[2]) - 1].title()} {int(found[3])}, {found[1]}",
        rf"\b({_YEAR})[-–]({_YEAR}|\d\d)\b": _years,
        _SIGN: "minus ",
        r"(?<=\d)[-–](?=\d+\b(?!-))": " to ",
        rf"{_MONEY}( (?:thousand|[mb]illion|trillion))?": _money,
        **_units("en"),
        rf"\b({_MONTH}) (\d\d?)\b(?![:.]\d)": lambda found: f"{found[1]} {_nth(int(found[2]))}",
        rf"({_BEFORE_A_YEAR})({_YEAR})\b(?!{_AFTER_A_COUNT})": lambda found: found[1] + _year(found[2]),
        r"\b([01]?\d|2[0-3]):([0-5]\d)\b(?!:)( ?[AaPp]\.?[Mm]\b)?": _time,
        rf"(\d+ )?{_FRACTION}( (?:cup|teaspoon|tablespoon|pint|pound|mile|litre)\b)?": _fraction,
        r"\b(War|Part|Chapter|Act|Volume|Type|Phase|Class) ([IVX]{1,5})\b": lambda found: (
            f"{found[1]} {_roman(found[2])}"
        ),
        r"\b([A-Z][a-z]+) ((?!XXX)[IVX]{2,5})\b": lambda found: f"{found[1]} the {_nth(_roman(found[2]))}",
        r"(?<=\d) ?[*×x] ?(?=\d)": " times ",
        r"(?<=\d) (?:-|−) (?=\d)": " minus ",
        r"(?<=\d) ?[/÷] ?(?=\d)": " over ",
        r"(?<=\d) ?\^ ?(?=\d)": " to the power of ",
    },
    "zh": {
        _THOUSANDS: lambda found: found[0].replace(",", ""),
        _ISO_DATE: lambda found: f"{found[1]}年{int(found[2])}月{int(found[3])}日",
        rf"(?<!\d)({_YEAR})(?=年(?![前后代]|历史)|[-–—~至到]\d{{4}}年)": lambda found: _by_digit(found[1]),
        rf"{_SIGN}(?={_NUMBER} ?(?:°|℃|度|摄氏|到-?\d+度))": "零下",
        _SIGN: "负",
        r"(?<=[\d零一二三四五六七八九])[-–—~](?=[\d一二])": "到",
        _MONEY: lambda found: found[2].removesuffix(".00") + CURRENCIES[found[1]].zh,
        **_units("zh"),
        rf"({_NUMBER}) ?[%％]": r"百分之\1",
        r"(?<!\d)([01]?\d|2[0-3]):([0-5]\d)(?![\d:])": lambda found: (
            f"{int(found[1])}点" + f"{int(found[2])}分" * bool(int(found[2]))
        ),
        _FRACTION: r"\2分之\1",
        r"(?<=\d) ?[*×x] ?(?=\d)": "乘",
        r"(?<=\d) ?\+ ?(?=\d)": "加",
        r"(?<=\d) ?[/÷] ?(?=\d)": "除以",
        r"(?<![\d.第月])2(?=点|个|小时|分钟|秒|天|周|项|次|斤|公[里斤]|[米克升元])": "两",
        r"(?<=点)([1-9])(?=分)": r"零\1",
        rf"(?<![A-Za-z\d.]){_NUMBER}(?![A-Za-z\d])": _in_chinese,
    },
}
