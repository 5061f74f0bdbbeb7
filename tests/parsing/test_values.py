"""Times, dates, repeats, sums and units."""

import time
from datetime import date

import pytest
from hypothesis import given, strategies as st

from bimac.parsing.dates import dates, days_of
from bimac.parsing.durations import durations
from bimac.parsing.numbers import counts
from bimac.parsing.recipients import email_addresses, phone_numbers
from bimac.parsing.repeats import repeats, spoken_repeat
from bimac.parsing.sums import UnreadableError, spoken_number, worked_out
from bimac.parsing.times import clock_times, readings, spoken_time
from bimac.parsing.units import conversion_in
from bimac.parsing.words import fold

SATURDAY = date(2027, 1, 2)


def found(parser, text):
    return [each.value for each in parser(fold(text))]


@pytest.mark.parametrize(
    ("parser", "text", "expected"),
    [
        (durations, "an hour and a quarter", [4500]),
        (durations, "three-quarters of an hour", [2700]),
        (durations, "2 1/2 hours", [9000]),
        (durations, "3 and a 1/2 minutes", [210]),
        (durations, "2 hours 10 for the roast", [7800]),
        (durations, "one point seven five hours", [6300]),
        (durations, "an hour and half a minute", [3630]),
        (durations, "5 minutes 3 eggs", [300]),
        (durations, "四分四十", [280]),
        (durations, "两小时三刻", [9900]),
        (durations, "两小时一刻", [8100]),
        (durations, "三百秒", [300]),
        (durations, "下午四点十五分", []),
        (counts, "1% milk", []),
        (counts, "two dozen and a half", [30]),
        (counts, "两千五", [2500]),
        (phone_numbers, "nine hundred, double five 5, oh one twenty-three", ["9005550123"]),
        (phone_numbers, "plus 33 1 99 00 12 34", ["+33 1 99 00 12 34"]),
        (phone_numbers, "+44 (0)20 7946 0958", ["+44 20 7946 0958"]),
        (email_addresses, "ivy dash lane at example dot co dot uk", ["ivy-lane@example.co.uk"]),
        (email_addresses, "I-V-Y at example.com", ["ivy@example.com"]),
        (email_addresses, "发给wu点lan艾特example点cn说", ["wu.lan@example.cn"]),
        (email_addresses, "给八八六六艾特qq点com", ["8866@qq.com"]),
        (clock_times, "7.30 p.m.", ["19:30"]),
        (clock_times, "quarter to eight", ["07:45?"]),
        (clock_times, "half past six in the morning", ["06:30"]),
        (clock_times, "ten to twelve pm", ["11:50"]),
        (clock_times, "12 am", ["00:00"]),
        (clock_times, "1 at night", ["01:00"]),
        (clock_times, "25:00", []),
        (clock_times, "in 10 minutes", []),
        (clock_times, "晚上十二点", ["00:00"]),
        (clock_times, "中午一点", ["13:00"]),
        (clock_times, "差五分八点", ["07:55?"]),
        (clock_times, "周一九点", ["09:00?"]),
        (clock_times, "九点一起吃饭", ["09:00?"]),
        (repeats, "monday to friday", ["FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"]),
        (repeats, "every other friday", ["FREQ=WEEKLY;INTERVAL=2;BYDAY=FR"]),
        (repeats, "the first of every month", ["FREQ=MONTHLY;BYMONTHDAY=1"]),
        (repeats, "每周一三五", ["FREQ=WEEKLY;BYDAY=MO,WE,FR"]),
        (repeats, "每周一十点", ["FREQ=WEEKLY;BYDAY=MO"]),
        (repeats, "每隔一天", ["FREQ=DAILY;INTERVAL=2"]),
        (repeats, "every hour", []),
    ],
)
def test_a_value_is_whole(parser, text, expected):
    assert found(parser, text) == expected


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("the day after tomorrow", "2027-01-04"),
        ("on friday", "2027-01-08"),
        ("august twenty one", "2027-08-21"),
        ("the 3rd of march 2028", "2028-03-03"),
        ("february 29", "2028-02-29"),
        ("february 30", None),
        ("tuesday the twenty first", None),
        ("two weeks from now", "2027-01-16"),
        ("easter", "2027-03-28"),
        ("大后天", "2027-01-05"),
        ("下周三7点", "2027-01-06"),
        ("记一下周一", "2027-01-04"),
        ("查一下周日", "2027-01-03"),
        ("下个月3号", "2027-02-03"),
    ],
)
def test_dates(text, day):
    (words,) = found(dates, text)
    days = days_of(words, SATURDAY)
    assert (days and days.first.isoformat()) == day


@pytest.mark.parametrize(
    ("words", "result"),
    [
        ("two hundred and five divided by five", "41"),
        ("15 percent of 80", "12"),
        ("18% tip on $64", "11.52"),
        ("20% off 50", "40"),
        ("subtract 5 from 12", "7"),
        ("add 1, 2 and 3", "6"),
        ("0.1 + 0.2", "0.3"),
        ("square root of 2", "1.41421"),
        ("三加五乘二", "13"),
        ("二的十次方", "1024"),
        ("80的百分之十五", "12"),
        ("100打八折", "80"),
        ("两百打八五折", "170"),
    ],
)
def test_sums(words, result):
    assert spoken_number(worked_out(fold(words))) == result


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("9 to the power of 9 to the power of 9", OverflowError),
        ("1000 factorial", OverflowError),
        ("1 / 0", ArithmeticError),
        ("square root of -4", ArithmeticError),
        ("__import__('os')", UnreadableError),
        ("3 apples plus 2", UnreadableError),
        ("(" * 240 + "1+1" + ")" * 240, UnreadableError),
    ],
)
def test_what_is_no_sum_is_refused_at_once(words, error):
    began = time.process_time()
    with pytest.raises(error):
        worked_out(words)
    assert time.process_time() - began < 2


@pytest.mark.parametrize(
    ("words", "is_british", "result"),
    [
        ("5 miles to km", False, 8.04672),
        ("how many pints in a gallon", False, 8),
        ("a pint in ml", True, 568.261),
        ("half a cup in ml", False, 118.294),
        ("5 feet 10 inches in cm", False, 177.8),
        ("minus 40 c to f", False, -40),
        ("华氏212度是多少摄氏度", False, 100),
        ("五千克是多少斤", False, 10),
        ("how many grams in a cup", False, None),
    ],
)
def test_units(words, is_british, result):
    assert conversion_in(fold(words)).result(is_british) == (result and pytest.approx(result, rel=1e-5))


PIECES = [
    *"0139 :./-点半分刻十两号月周天每下乘",
    "half ",
    "past ",
    "pm",
    "may ",
    "the ",
    "first ",
    "every ",
    "monday ",
    "of ",
]
PIECES += [
    "month",
    "in ",
    "hundred ",
    "times ",
    "miles ",
    "km ",
    "%",
    "squared ",
    "third ",
    "year",
    "打",
    "折",
    "average of ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=20))
def test_whatever_is_found_in_any_text_can_be_used_and_said(text):
    text = fold(text)
    assert all(spoken_time(each).en for value in found(clock_times, text) for each in readings(value))
    assert all(spoken_repeat(rule).en.startswith("every") for rule in found(repeats, text))
    assert all(days.first <= days.last for words in found(dates, text) if (days := days_of(words, SATURDAY)))
    assert (conversion := conversion_in(text)) is None or conversion.amounts
    try:
        assert abs(worked_out(text)) <= 1e18
    except (UnreadableError, ArithmeticError):
        return
