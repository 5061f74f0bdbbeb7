"""A page starts to be spoken before all of it has been read."""

import textwrap

import pytest

from bimac.hardware.camera import FakeCamera
from bimac.models import reading
from bimac.models.layout import Line
from bimac.models.reading import Print, Reading
from bimac_bundle.evaluation import drawn_text
from scripted import Device
from support import eventually

pytestmark = pytest.mark.skipif(not drawn_text.FONT.exists(), reason="fonts-noto-cjk is not installed")

ENGLISH = "The library closes early on Friday. Please return all borrowed books to the desk before four. "
CHINESE = "图书馆本周五提前关门。请在下午四点以前，把借阅的图书还到前台。"


def read_aloud(home, lines, monkeypatch):
    """The reply, what was spoken, and how many strips had been read before each piece."""
    strips, counts, read_one = [], [], reading._read
    monkeypatch.setattr(reading, "_read", lambda *strip: strips.append(strip) or read_one(*strip))
    with Device(home, camera=FakeCamera(drawn_text.label(lines, size=22))) as device:
        speak = device.speak
        device.speak = lambda *words: counts.append(len(strips)) or speak(*words)
        device.anticipate = lambda sight, pause: eventually(pause)  # The release leaves all of it unread.
        device.say("read_text")
        return device.finished().reply, device.said, counts


@pytest.mark.parametrize("lines", [textwrap.wrap(ENGLISH * 7, 60), textwrap.wrap(CHINESE * 9, 24)])
def test_the_reply_is_begun_early_and_nothing_is_said_twice(home, monkeypatch, lines):
    reply, said, counts = read_aloud(home, lines, monkeypatch)
    assert (len(said), " ".join(said).replace("。 ", "。")) == (2, reply)
    assert counts[0] < counts[1] / 2


def test_a_reply_that_starts_otherwise_is_said_whole(home, monkeypatch):
    monkeypatch.setattr(Reading, "beginning", lambda self, size: Print((Line("Notice"), Line("Other"))))
    reply, said, _ = read_aloud(home, textwrap.wrap(ENGLISH, 60), monkeypatch)
    assert said == ["It says, Notice.", reply] == ["It says, Notice.", f"It says, {ENGLISH.strip()}"]
