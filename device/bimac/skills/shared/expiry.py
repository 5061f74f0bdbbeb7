"""A label's dates. One that has passed is pointed out, but one that has not proves nothing about the food."""

import math
from collections.abc import Sequence

from dateutil.relativedelta import relativedelta

from bimac.language import NOTHING, Text
from bimac.parsing.numbers import value_of
from bimac.parsing.printed_dates import PrintedDate, readings
from bimac.parsing.words import fold
from bimac.skills.shared.fields import bare, guidance, labelled, search
from bimac.store import clock

MADE = r"生产日期|制造日期|包装日期|\bmf[gd]|manufactur|produc|packed"
SHELF_LIFE = r"(?<![\d年])(\d{1,3}|[一二两三四五六七八九十]+) ?(?:(个月|month)|(天|day)|年|year)"
PASSED = Text("That date has passed.", "这个日期已经过了。")
UNLABELLED = Text(
    "I see a date, but can't tell if it is the expiry date.", "我看到了日期，但不确定是不是到期日。"
)


def date_in(line: str) -> Text:
    """Nothing, if its figures can be read in two ways."""
    if len(found := readings(fold(line))) != 1:
        return NOTHING
    words = found.pop().in_words
    return Text(f"The date is {words.en}.", f"日期是{words.zh}。")


def expiry_in(lines: Sequence[str]) -> tuple[list[str], Text]:
    """The lines to quote, and what to say before them."""
    fields = guidance().fields
    dated = bare(fields["date"], lines)
    made = [line for line in dated if search(MADE, line)][:1]
    found = labelled(fields["expiry"], lines)
    # A line may hold the date of making too, before the label.
    ends = {line: _after(fields["expiry"].labels[0], line) for line in found}
    for line, end in ends.items():
        if not search(f"^\\D*{SHELF_LIFE}", end) and (dates := readings(end)):
            return [line], date_in(end) + _if_passed(dates)
    if found:
        return list(dict.fromkeys([*made, found[0]])), _worked_out(made, ends[found[0]])
    return [line for line in dated if line not in made][:2], UNLABELLED


def _after(label: str, line: str) -> str:
    found = search(label, line)
    return fold(line)[found.end() if found else 0 :]


def _worked_out(made: Sequence[str], shelf_life: str) -> Text:
    """Chinese labels give the day of making, and how long it keeps."""
    starts, period = readings(_after(MADE, "".join(made))), search(SHELF_LIFE, shelf_life)
    if len(starts) != 1 or not period or not (start := starts.pop()).day or not start.last_day:
        return NOTHING
    if math.isnan(amount := value_of(period[1])):
        return NOTHING
    count = int(amount)
    length = (
        relativedelta(days=count) if period[3] else relativedelta(months=count * (1 if period[2] else 12))
    )
    end = PrintedDate(*(start.last_day + length).timetuple()[:3])
    words = end.in_words
    return Text(f"That works out to about {words.en}.", f"算下来大约到{words.zh}。") + _if_passed({end})


def _if_passed(dates: set[PrintedDate]) -> Text:
    today = clock.now().date()
    has_passed = all(each.last_day and each.last_day < today for each in dates)
    return PASSED if has_passed and clock.is_synchronised() else NOTHING
