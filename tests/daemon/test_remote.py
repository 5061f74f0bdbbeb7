"""Asking from the phone, through the real daemon with scripted models."""

import io
import re
import threading

import pytest

from bimac.backup.wipe import wipe
from bimac.daemon import remote
from bimac.hardware.light import Pattern
from bimac.page import now
from phones import mistake_in, paired
from scripted import SQUARE
from support import add_request, eventually


@pytest.fixture
def phone(home, device):
    return paired(home, device.daemon.remote)


def read_back(phone, words):
    """The address that answers it."""
    assert f"Is this right? A text to {words}: hi." in phone.follow("/", text=words)
    return re.search(r'action="(/answer/[^"]+)"', phone.get("/").text)[1]


def test_it_runs_on_the_models_thread_and_the_device_stays_silent(phone, device, monkeypatch):
    threads, plan = [], device.plan
    monkeypatch.setattr(
        device, "plan", lambda *words: threads.append(threading.current_thread()) or plan(*words)
    )
    assert re.search("Done .* thanks", phone.follow("/", text="thanks"))
    assert threads[0].name.startswith("models") and device.said == []
    assert device.finished().skills == ["thanks"]


def test_a_photo_is_looked_at_and_kept_and_a_bad_one_is_named(phone, device, home):
    SQUARE.save(photo := io.BytesIO(), "PNG")
    phone.submit("/", text="thanks", photo=(io.BytesIO(photo.getvalue()), "a.png"))
    assert [each.size for each in device.looks] == [SQUARE.size] and home.store.history.where()[0].has_photo
    reply = phone.submit("/", text="what is this", photo=(io.BytesIO(b"text"), "a.png"))
    assert mistake_in(reply).startswith("The photo: Choose") and 'value="what is this"' in reply.text
    assert "Fill this in" in mistake_in(phone.submit("/", text=" "))
    assert "500 characters" in mistake_in(phone.submit("/", text="a" * 501))


def test_nothing_goes_until_it_is_confirmed_and_then_only_once(phone, device):
    answer = read_back(phone, "Ana")
    assert "To confirm" in phone.read("/history")
    phone.submit("/answer/another", agrees="yes")
    assert device.sent == []
    phone.get("/")
    for _ in range(2):
        phone.submit(answer, agrees="yes", once="a double tap")
    assert "did nothing" not in phone.read("/")
    assert "did nothing" in phone.follow(answer, agrees="yes")
    assert device.sent == ["Ana"]


def test_each_step_of_a_plan_has_its_own_read_back(phone, device):
    phone.submit("/", text="Ana, then Bob")
    first = f"/answer/{device.daemon.remote.read_back.key}"
    assert "A text to Bob" in phone.follow(first, agrees="yes")
    phone.submit(first, agrees="yes")
    assert "I won't" in phone.follow(f"/answer/{device.daemon.remote.read_back.key}", agrees="no")
    assert device.sent == ["Ana"]


@pytest.mark.parametrize("meanwhile", ["a press", "a request", "another process", "a delete", "time"])
def test_a_read_back_lapses(phone, device, home, monkeypatch, meanwhile):
    answer = read_back(phone, "Ana")
    {
        "a press": lambda: (device.say("thanks"), device.finished(), device.finished()),
        "a request": lambda: phone.submit("/", text="Bob"),
        "another process": lambda: add_request(home.store, "No, to Bob"),
        "a delete": lambda: phone.submit("/history/1/delete"),
        "time": lambda: monkeypatch.setattr(remote, "CONFIRM_SECONDS", 0),
    }[meanwhile]()
    assert "did nothing" in phone.follow(answer, agrees="yes") and device.sent == []


def test_other_words_say_that_the_read_back_was_dropped(phone, device):
    read_back(phone, "Ana")
    assert "That was not confirmed" in phone.follow("/", text="none") and device.sent == []


def test_a_tap_on_the_button_does_not_confirm_for_the_phone(phone, device):
    read_back(phone, "Ana")
    device.tap()
    assert [device.finished().outcome, device.finished().skills, device.sent] == ["cancelled", ["answer"], []]


def test_a_wipe_is_not_undone_by_a_read_back_that_was_waiting(phone, device, home):
    read_back(phone, "Marmalade")
    wipe(home.folder)
    add_request(home.store, "first after the wipe")
    paired(home, device.daemon.remote).submit("/", text="thanks")
    assert [row.transcript for row in home.store.history.where()] == ["thanks", "first after the wipe"]


def test_it_waits_its_turn_behind_a_press(phone, device, monkeypatch):
    monkeypatch.setattr(now, "WAIT_SECONDS", 0.05)
    device.reach_confirmation("Ana")
    assert "Working on it" in phone.follow("/", text="thanks")
    assert "still working" in mistake_in(phone.submit("/", text="help"))
    device.tap()
    eventually(lambda: not device.daemon.remote.is_busy)
    assert device.sent == ["Ana"] and "Working on it" not in phone.read("/")


def test_a_watch_that_the_phone_asks_for_begins_at_once(phone, device):
    device.camera.photo, device.calls = (
        SQUARE.point(lambda _: 100),
        {"watch": ("watch", {"condition": "it opens"})},
    )
    assert "Watching for this: it opens" in phone.follow("/", text="watch")
    device.light.wait_for(Pattern.WATCHING, seconds=3)
    phone.submit("/watches/stop")
    device.light.wait_for(Pattern.READY, seconds=20)


def test_stop_silences_a_bell(phone, device, home):
    device.sentence_seconds = 30
    home.store.timers.start(0, "en")
    ringing = device.ring()
    eventually(device.bells)
    phone.submit("/bells/stop")
    ringing.join(5)
    assert not ringing.is_alive() and home.store.timers.where() == []


def test_a_code_for_another_phone_is_shown_once_and_not_kept(phone):
    assert re.search(r"Your code is \d( \d){5}", phone.follow("/", text="pair_phone"))
    assert "Your code is …" in (screen := phone.read("/")) and not re.search(r"\d( \d){5}", screen)


def test_without_models_it_says_how_to_get_them(home):
    assert "bimac bundle build" in mistake_in(paired(home).submit("/", text="What time is it?"))
