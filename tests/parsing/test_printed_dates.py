from datetime import date

import pytest
from hypothesis import given, strategies as st

from bimac.parsing.printed_dates import readings


@given(
    st.dates(date(2000, 1, 1), date(2099, 12, 31)),
    st.sampled_from(
        ["%Y-%m-%d", "%Y年%m月%d日", "%d %b %Y", "%d%b%y", "%B %d, %Y", "%d/%m/%Y", "%m/%d/%y", "%Y%m%d"]
    ),
)
def test_a_printed_date_is_among_its_readings(day, form):
    assert (day.year, day.month, day.day) in readings(f"best before {day:{form}} l42".lower())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("03/04/2027", {(2027, 4, 3), (2027, 3, 4)}),
        ("13.02.27", {(2027, 2, 13)}),
        ("exp 08/2028", {(2028, 8, None)}),
        ("use by 14 mar 10:32", {(None, 3, 14)}),
        ("31/02/2027", set()),
        ("total $12.2027, tel 0113 496 0123, may contain 12 nuts", set()),
    ],
)
def test_readings(text, expected):
    assert readings(text) == expected
