import pytest
from hypothesis import given, strategies as st

from bimac.language import language_of
from bimac.parsing.pronunciation import runs
from bimac.parsing.recipients import email_addresses, is_possible


def spoken(text):
    return "".join(words for _, words in runs(text, language_of(text)))


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("It was $12.05, then £1, then €0.80.", "It was 12 dollars 5, then 1 pound, then 80 cents."),
        ("It raised $2.5 million.", "It raised 2.5 million dollars."),
        ("Louis XIV died long before World War I.", "Louis the 14th died long before World War 1."),
        ("It's 6:00 PM on Tuesday, March 2, 2027.", "It's 6 PM on Tuesday, March 2nd, 20 27."),
        ("At 9:05 or 17:00.", "At 9 oh 5 or 17 hundred."),
        ("Add 3/4 cup and 1 1/2 eggs.", "Add 3 quarters of a cup and 1 and a half eggs."),
        ("It ran 1905-1918, and closed in 2004.", "It ran 19 oh 5 to 19 18, and closed in 2004."),
        ("One of 1500 islands.", "One of 1500 islands."),
        (
            "It is 149,600,000 km, or 1 kg at -3°C.",
            "It is 149600000 kilometres, or 1 kilogram at minus 3 degrees Celsius.",
        ),
        ("e is 2.718281828.", "e is 2.718281828."),
        ("Best before 2028-11-03.", "Best before November 3rd, 20 28."),
        ("A text to Ivy, +12025550143: hi", "A text to Ivy, plus 1, 2 0 2, 5 5 5, 0 1 4 3: hi"),
        ("A text to 61234: hi", "A text to 6 1 2 3 4: hi"),
        ("它建于1368年，已有2000年历史。", "它建于一三六八年， 已有两千年历史。"),
        ("涨了7.5%，卖¥20。", "涨了百分之七点五， 卖二十元。"),
        ("明天-12℃。", "明天零下十二度。"),
        ("全长63005千米。", "全长六万三千零五千米。"),
        ("现在是下午2点7分，2月2日。", "现在是下午两点零七分， 二月二日。"),
        ("发短信给13900139000：好", "发短信给幺三九， 零零幺三， 九零零零： 好"),
    ],
)
def test_it_is_said_as_a_person_would(written, said):
    assert spoken(written) == said


PIECES = [*"0129 $£¥.,:/-+%°年点分月", "km", "1939", "May ", "in ", "War ", "IV", "Henry ", "000", "AM"]


@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_any_text_can_be_said_and_keeps_its_numbers(text):
    assert bool(spoken(text)) >= any(map(str.isdigit, text))


@pytest.mark.parametrize(
    ("number", "country", "expected"),
    [
        ("2025550143", "US", True),
        ("202550143", "US", False),
        ("07700900123", "GB", True),
        ("1380013800", "CN", False),
        ("+8613800138000", "US", True),
        ("61234", "US", True),
    ],
)
def test_a_number_that_has_lost_a_digit_is_impossible(number, country, expected):
    assert is_possible(number, country) is expected


def test_an_address_that_was_run_together_is_parted():
    assert [each.value for each in email_addresses("email kateatexample.org now")] == ["kate@example.org"]
