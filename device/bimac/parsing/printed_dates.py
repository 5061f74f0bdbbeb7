"""Dates as labels and receipts print them."""

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from bimac.language import Text
from bimac.parsing.dates import MONTHS

_NAME = f"(?<![a-z])(?P<month>{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)}|sept)(?![a-z])\\.?"
_DAY, _MONTH = r"(?P<day>3[01]|[12]\d|0?[1-9])", r"(?P<month>1[0-2]|0?[1-9])"
_YEAR, _ANY_YEAR, _NTH = r"(?P<year>20\d\d)", r"(?P<year>(?:20)?\d\d)(?!:)", "(?:st|nd|rd|th)?"
# The fullest come first. Two of them may fit the same figures, which are then ambiguous.
FORMS = [
    re.compile(rf"(?<![\d$£€¥])(?<!\d[-./]){form}(?!\d|[./]\d)")
    for form in (
        rf"{_YEAR} ?[-./年] ?{_MONTH} ?[-./月] ?{_DAY}日?",
        rf"{_DAY}[-./]{_MONTH}[-./]{_ANY_YEAR}",
        rf"{_MONTH}[-./]{_DAY}[-./]{_ANY_YEAR}",
        rf"{_DAY}{_NTH}[-./ ]?{_NAME}[-./, ]*{_ANY_YEAR}",
        rf"{_NAME} ?{_DAY}{_NTH}[, ]+{_YEAR}",
        rf"{_YEAR}(?P<month>0[1-9]|1[0-2])(?P<day>0[1-9]|[12]\d|3[01])",
        rf"{_YEAR} ?[-./年] ?{_MONTH}月?",
        rf"{_MONTH}[-./]{_YEAR}",
        rf"{_NAME}[-./ ]*{_YEAR}",
        rf"{_DAY}{_NTH} ?{_NAME}",
        rf"{_NAME} ?{_DAY}{_NTH}",
        rf"{_MONTH}月{_DAY}[日号]",
    )
]
ANY_DATE = "|".join(re.sub(r"\?P<\w+>", "?:", form.pattern) for form in FORMS)


class PrintedDate(NamedTuple):
    year: int | None
    month: int
    day: int | None

    @property
    def last_day(self) -> date | None:
        """A month with no day lasts to its end."""
        return date(self.year, self.month, 1) + relativedelta(day=self.day or 31) if self.year else None

    @property
    def in_words(self) -> Text:
        year, month, day = self
        return Text(
            " ".join(str(part) for part in (day, MONTHS[month - 1].title(), year) if part),
            "".join(f"{part}{unit}" for part, unit in zip(self, "年月日", strict=True) if part),
        )


def readings(folded: str) -> set[PrintedDate]:
    """Of the first date in the text. 03/04/2027 has two."""
    found = set()
    first = re.search(ANY_DATE, folded)
    for form in FORMS if first else ():
        if first and (match := form.fullmatch(first[0])):
            parts = match.groupdict()
            name, year, day = parts["month"], parts.get("year"), parts.get("day")
            month = int(name) if name.isdecimal() else [each[:3] for each in MONTHS].index(name[:3]) + 1
            reading = PrintedDate(2000 + int(year) % 100 if year else None, month, int(day) if day else None)
            with suppress(ValueError):  # There is no such day.
                date(reading.year or 2000, month, reading.day or 1)
                found.add(reading)
    return found
