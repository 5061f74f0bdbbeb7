import threading
import time

import pytest
from hypothesis import given, strategies as st

from bimac.daemon import machine
from bimac.daemon.replay import replay
from bimac.hardware.camera import ScriptedCamera
from bimac.hardware.light import Pattern
from bimac.skills.shared.conditions import question_about
from scripted import NO, YES, Device, broken
from support import eventually

SEEN = "I see it now: the cat is on the sofa."


@pytest.fixture
def watching(device, hurried):
    device.calls = {"watch": ("watch", {"condition": "the cat is on the sofa"})}

    def watching(*frames):
        camera = ScriptedCamera([NO, *frames])
        device.camera.capture = camera.capture
        device.say("watch")
        assert device.finished().outcome == "done"
        return camera

    return watching


def test_it_needs_two_agreeing_frames_and_judges_only_changes(device, watching):
    camera = watching(NO, NO, NO, YES, NO, NO, YES, YES)
    assert device.finished().reply == SEEN
    eventually(lambda: device.light.shown[-1] is Pattern.READY and SEEN in device.said)
    time.sleep(0.1)
    assert (camera.taken, device.judged, device.said.count(SEEN)) == (
        9,
        ["Does this image show a cat on the sofa?"] * 4,
        1,
    )


def test_the_light_is_steady_for_each_frame_and_shows_the_watch_between(device, watching):
    watching(NO)
    lit = []
    device.camera.capture = lambda: lit.append(device.light.shown[-1]) or NO
    eventually(lambda: len(lit) > 3)
    assert set(lit) == {Pattern.LISTENING}
    assert set(device.light.shown[-4:]) == {Pattern.LISTENING, Pattern.WATCHING}


def test_a_press_comes_first_and_the_watch_goes_on(device, watching):
    watching(NO)
    device.sentence_seconds, device.camera.capture = 0.3, lambda: YES
    device.say("tell_time")
    assert {device.finished().steps[0].skill, device.finished().steps[0].skill} == {"tell_time", "watch"}
    eventually(lambda: SEEN in device.said)


def test_nothing_is_said_over_a_press(device, watching):
    watching(NO)
    judging, go_on = threading.Event(), threading.Event()
    device.odds_of_yes = lambda photo, question: (judging.set(), go_on.wait(20), 5)[-1]
    device.camera.capture = lambda: YES
    assert judging.wait(20)
    device.button.press()
    go_on.set()
    time.sleep(0.3)
    assert SEEN not in device.said
    device.button.release()
    eventually(lambda: SEEN in device.said)


@pytest.mark.parametrize("ending", ["time", "camera", "word"])
def test_a_watch_ends_and_says_so(device, watching, ending):
    watching(NO)
    if ending == "time":
        assert 1700 < device.daemon.watcher.watch.left <= 1800
        device.assistant.home.store.database.run("UPDATE watches SET seconds = 0")
    elif ending == "camera":
        device.camera.capture = broken
    else:
        device.say("stop_watching")
    eventually(lambda: "stopped watching" in device.said[-1] and device.light.shown[-1] is Pattern.READY)


@pytest.mark.parametrize("confirms", [True, False])
def test_a_step_is_confirmed_beforehand_and_runs_once(home, hurried, monkeypatch, confirms):
    monkeypatch.setattr(machine, "CONFIRM_SECONDS", 8 if confirms else 0.1)
    with Device(home, camera=ScriptedCamera([NO, NO, YES])) as device:
        device.calls = {"watch": ("watch", {"condition": "the door opens"})}
        device.reach_confirmation("watch, then Sam")
        assert (device.said, device.sent) == (["When the door opens, A text to Sam: hi. Tap to confirm."], [])
        if confirms:
            device.tap()
            eventually(lambda: device.said[-1] == "I see it now: the door opens. Sent.")
        assert device.finished().outcome == ("done" if confirms else "cancelled")
        time.sleep(0.2)
        assert (device.sent, device.daemon.watcher.watch) == (["Sam"] * confirms, None)


def test_without_the_daemon_it_does_not_pretend(ask):
    assert ask("Tell me when the cat is on the sofa").reply == "I can only watch while bimac run is running."


def test_a_replayed_watch_fires_exactly_once(assistant, engine, photos, hurried):
    frames = [
        photos[name] for name in ("coffee", "coffee", "cat", "page", "cat", "cat", "coffee", "cat", "cat")
    ]
    begun, fired = replay(assistant, frames, engine.voice.recite("Tell me when you see a cat."))
    assert (begun.steps[0].skill, begun.outcome, fired.reply[:13]) == ("watch", "done", "I see it now:")


@pytest.mark.parametrize(
    ("condition", "question"),
    [
        ("the cat is on the sofa", ("Does this image show a cat on the sofa?", True)),
        ("the dog jumps onto the bed", ("Does this image show a dog on the bed?", True)),
        ("there's a parcel outside", ("Does this image show a parcel outside?", True)),
        ("the door isn't open", ("Is the door open?", False)),
        ("the light goes off", ("Is the light on?", False)),
        ("the cat leaves", ("Does this image show a cat?", False)),
        ("the cat leaves the sofa", ("Does this image show a cat on the sofa?", False)),
        ("someone comes in", ("Does this image show a person?", True)),
        ("猫在沙发上", ("Does this image show a cat on the sofa?", True)),
        ("貓跳上桌子", ("Does this image show a cat on the table?", True)),
        ("门开了", ("Is the door open?", True)),
        ("灯灭了", ("Is the light on?", False)),
        ("有人来", ("Does this image show a person?", True)),
        ("猫不见了", ("Does this image show a cat?", False)),
        ("股票涨到一百块", None),
    ],
)
def test_a_condition_becomes_a_question(engine, condition, question):
    assert question_about(condition, engine.lexicon.translate) == question


@given(st.text("猫在沙发上有人不见了门开 the is not", max_size=30) | st.text(max_size=30))
def test_any_condition_gives_a_question_or_none(engine, condition):
    asked = question_about(condition, engine.lexicon.translate)
    assert asked is None or asked[0].endswith("?")
