import io
import threading
import time
from contextlib import contextmanager

import pytest
from hypothesis import given, strategies as st
from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.daemon import machine
from bimac.daemon.replay import replay
from bimac.daemon.watcher import Watcher
from bimac.hardware.camera import FakeCamera, ScriptedCamera
from bimac.hardware.light import Pattern
from bimac.models.runtime import Cancellation, _watching
from bimac.skills.shared.conditions import question_about
from bimac.store import clock
from bimac.store.contacts import Contact
from scripted import NO, YES, Device, broken
from support import drive, eventually, read_only, step, tone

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


def test_a_phone_does_not_wait_for_a_frame_and_the_light_outlasts_the_camera(device, watching):
    watching(NO)
    filming, shot = threading.Event(), threading.Event()
    device.camera.capture = lambda: filming.set() or (shot.wait(20) and NO)
    assert filming.wait(20)
    try:
        assert device.daemon.remote.ask("stop_watching", None, "en").result(10).outcome == "done"
        time.sleep(0.1)
        assert device.light.shown[-1] is Pattern.LISTENING
    finally:
        shot.set()
    eventually(lambda: device.light.shown[-1] is Pattern.READY)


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


def test_a_phone_does_not_wait_for_a_frame_to_be_judged(device, watching):
    judging = threading.Event()

    def endless(photo):
        judging.set()
        eventually(lambda: _watching.get().check())

    watching(YES)
    device.encode = endless
    assert judging.wait(20)
    assert device.daemon.remote.ask("tell_time", None, "en").result(5).outcome == "done"
    del device.encode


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


TEXT = "send_text_message", {"message_content": "hi", "phone_number": "5550104477"}
PUMP = "set_output", {"output": "pump", "state": "on", "seconds": "", "angle": ""}


@pytest.fixture
def holding(home, hurried):
    """A device whose watch holds a confirmed step."""

    @contextmanager
    def holding(held):
        with Device(home, camera=FakeCamera(NO)) as device:
            device.calls = {"watch": ("watch", {"condition": "the door opens"}), "act": held}
            device.reach_confirmation("watch, then act")
            device.tap()
            assert device.finished().outcome == "done"
            yield device

    return holding


def test_a_wipe_ends_the_watch_and_the_conversation(holding, gateway, phone):
    with holding(TEXT) as device:
        phone.submit("/data/wipe", sure="on")
        device.camera.photo = YES
        device.light.wait_for(Pattern.READY, seconds=20)
        device.say("repeat")
        assert (device.finished().reply, gateway.texts) == ("I haven't said anything yet.", {})


def test_a_step_is_not_run_if_it_is_no_longer_what_was_confirmed(holding, gateway, home):
    home.store.contacts.add_all([Contact("Sam", "", "phone", "5550104477")])
    with holding(("send_text_message", TEXT[1] | {"phone_number": "Sam"})) as device:
        home.store.contacts.update(1, address="5550109999")
        device.camera.photo = YES
        assert "changed since you confirmed it" in device.finished().reply
    assert gateway.texts == {}


@pytest.mark.parametrize(
    ("seconds", "reply"), [("", "on for up to 5 seconds."), (60, "The limit for the pump is 5 seconds.")]
)
def test_a_held_output_keeps_to_the_limit_as_it_is_when_it_runs(holding, home, pins, seconds, reply):
    home.settings.change({"outputs.pump": {"pin": 6}})
    with holding(("set_output", PUMP[1] | {"seconds": seconds})) as device:
        home.settings.change({"outputs.pump": {"pin": 6, "max_seconds": 5}})
        device.camera.photo = YES
        assert reply in device.finished().reply
        assert pins.pin(6).state == (not seconds)


@pytest.mark.parametrize("trouble", ["settings", "disk"])
def test_stopping_always_works(holding, home, gateway, pins, monkeypatch, trouble):
    home.settings.change({"outputs.pump": {"pin": 6, "allowed": True}})
    with holding(TEXT) as device:
        device.calls |= {"pump on": PUMP, "pump off": ("set_output", PUMP[1] | {"state": "off"})}
        device.say("pump on")
        assert (device.finished().outcome, pins.pin(6).state) == ("done", 1)
        home.settings.path.write_text("broken") if trouble == "settings" else read_only(monkeypatch)
        for words in ("pump off", "stop_watching"):
            device.say(words)
            assert device.finished().outcome == "done"
        device.camera.photo = YES
        device.light.wait_for(Pattern.READY, seconds=20)
        assert (pins.pin(6).state, gateway.texts, device.daemon.watcher.watch) == (0, {}, None)


def test_broken_settings_start_nothing(holding, home, pins):
    home.settings.change({"outputs.pump": {"pin": 6}})
    with holding(PUMP) as device:
        home.settings.path.write_text("broken")
        device.camera.photo = YES
        assert "My settings have an error" in device.finished().reply
        assert not pins.pin(6).state


def test_the_command_stops_a_watch_whatever_the_settings(holding, ask, home):
    with holding(TEXT) as device:
        home.settings.path.write_text("broken")
        assert ask("Stop watching").reply == "I've stopped watching."
        device.light.wait_for(Pattern.READY, seconds=20)


@pytest.mark.parametrize("reboots", [False, True])
def test_after_a_restart_it_resumes_or_says_that_it_has_ended(holding, home, gateway, monkeypatch, reboots):
    with holding(TEXT):
        pass
    if reboots:
        monkeypatch.setattr(clock, "boot_id", lambda: "another boot")
    with Device(Home(home.folder), camera=FakeCamera(YES)) as device:
        assert device.finished().outcome == ("failed" if reboots else "done")
        eventually(lambda: len(device.said) == 2 - reboots)
    ended = "I've stopped watching for this: the door opens. I was restarted. Not done: act."
    assert device.said[0] == (ended if reboots else "I'm still watching for this: the door opens.")
    assert gateway.bodies() == ["hi"] * (not reboots)


def test_a_replay_leaves_the_daemons_watch_alone(holding, home, gateway):
    with holding(TEXT):
        pass
    device = Device(home)
    replay(device.assistant, [YES] * 5, tone(0.3))
    assert (len(home.store.watches.current()), gateway.texts) == (1, {})


def test_one_tap_stops_a_timer_and_a_watch_that_speak_together(device, watching, home):
    watching(NO)
    device.sentence_seconds, device.camera.capture = 60, lambda: YES
    eventually(lambda: device.speaker.played[-1].seconds == 60)
    home.store.timers.start(0, "en")
    ringing = device.ring()
    time.sleep(0.2)
    device.tap()
    ringing.join(5)
    assert not ringing.is_alive() and device.bells() == 0
    device.light.wait_for(Pattern.READY, seconds=5)


@pytest.mark.parametrize(
    ("held", "kept"),
    [
        (step("send_email", "Email this to ana@example.com"), "coffee"),
        (step("remember", "remember this"), "cat"),
    ],
)
def test_a_held_step_has_the_photo_that_was_read_back_or_else_the_new_one(
    assistant, engine, home, photos, monkeypatch, held, kept
):
    assistant.interpreter.camera = lambda: photos["cat"]
    assistant.look(asked := Exchange("en"), photos["coffee"])
    asked.steps = [step("watch", condition="the door opens"), *assistant.interpreter.understand(asked, held)]
    assert drive(assistant, asked, confirm=True).steps[1].status == "held"
    monkeypatch.setattr(engine.vision, "odds_of_yes", lambda photo, question: 5)
    restarted = Assistant(engine, home)
    restarted.interpreter.camera = assistant.interpreter.camera
    watcher = Watcher(restarted, lambda *words: None, lambda exchange: None, resumes=True)
    for _ in range(2):
        watcher.work(Cancellation())
    photo = home.store.links.photo(1) or home.store.notes.photo(1)
    assert Image.open(io.BytesIO(photo)).size == photos[kept].size
    assert home.store.history.where()[0].has_photo == (kept == "coffee")  # No frame is in the history.
