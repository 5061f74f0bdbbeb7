import pytest
from hypothesis import given, settings, strategies as st

from bimac.settings.schema import Settings

GOOD = """# mine
region = "uk"  # home

[email]
host = "smtp.example.com"
sender = "me@example.com"

[home_assistant]
allowed = [
    "light",
    "fan",
]

[outputs.pump]
pin = 6
"""


def mended(home, content):
    home.settings.path.write_bytes(content if isinstance(content, bytes) else content.encode())
    lines, readable = [fault.line for fault in home.settings.faults()], home.settings.readable()
    home.settings.change({}, mends=True)
    assert home.settings.load() == readable
    return readable, lines


@pytest.mark.parametrize(
    "slip", ["oops", 'x = "', "port = [", "= 1", "pasword = 'a'", 'sender = "twice"', "\0"]
)
@pytest.mark.parametrize("line", [1, 7, 9])
def test_a_slip_costs_only_its_own_line(home, slip, line):
    whole, _ = mended(home, GOOD)
    lines = GOOD.splitlines()
    lines.insert(line - 1, slip)
    assert mended(home, "\r\n".join(lines)) == (whole, [line])
    assert home.settings.path.read_text() == GOOD


def test_a_file_in_another_encoding_loses_nothing(home):
    assert mended(home, GOOD.encode("utf-16")) == mended(home, GOOD)


def test_a_faulty_output_goes_whole_and_stays_as_a_comment(home):
    readable, lines = mended(home, f"{GOOD}active = low\n")
    assert (readable.outputs, lines) == ({}, [14]) and "# pin = 6" in home.settings.path.read_text()


def test_keys_under_a_broken_header_do_not_join_the_section_above(home):
    readable, lines = mended(home, '[push]\nhome_assistant]\ntoken = "private"\n')
    assert (readable.push.token, lines) == ("", [2, 3])


def test_mending_never_opens_the_device_up(home):
    faulty = (
        'page_host = 127.0.0.1\n[serch]\nwikipedia_url = ""\n[push]\nurl = "own.example"\ntoken = "private"\n'
    )
    readable, _ = mended(home, faulty)
    assert (readable.page_host, readable.search.wikipedia_url, readable.push.token) == ("127.0.0.1", "", "")


PIECES = [
    *GOOD.splitlines(),
    "[",
    "[[email]]",
    '"""',
    "email = 1",
    "search = {}",
    "email.port = 1",
    "[search",
    "#\0",
]
PIECES += ["wikipedia_url = 1", "[search]", "outputs = 1", "[outputs]", "[outputs.fan]", "\r", "page_host"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_file_can_be_mended(home, lines):
    assert isinstance(mended(home, "\n".join(lines))[0], Settings)
