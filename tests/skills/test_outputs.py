"""The owner's outputs on mock pins, and looking again."""

import signal
import time

import pytest
from gpiozero.pins.mock import MockPWMPin
from PIL import Image, ImageDraw, ImageFilter

from bimac.daemon.replay import replay
from bimac.errors import SettingsError
from bimac.hardware.camera import ScriptedCamera
from bimac.hardware.outputs import Outputs
from scripted import NO, UNCLEAR, YES, Device
from support import ROOT, eventually, run_bimac

OUTPUTS = {
    "outputs.fan": {"pin": 5, "names": ["风扇"], "active": "low"},
    "outputs.lamp": {"pin": 6, "kind": "lamp", "allowed": True},
    "outputs.feeder": {"pin": 12, "kind": "servo", "max_seconds": 5, "on_angle": 100},
}


@pytest.fixture(autouse=True)
def wired(home, pins, hurried):
    home.settings.change(OUTPUTS)
    plain = pins.pin
    pins.pin = lambda name: plain(name, MockPWMPin if name == 12 else None)
    handlers = {ending: signal.getsignal(ending) for ending in (signal.SIGTERM, signal.SIGHUP)}
    yield
    for ending, handler in handlers.items():
        signal.signal(ending, handler)


def levels(pin):
    return [round(change.state, 3) for change in pin.states]


def switch(output, state="on", seconds="", angle=""):
    return "set_output", {"output": output, "state": state, "seconds": seconds, "angle": angle}


def lamp(lit):
    room = Image.new("RGB", (512, 512), (150, 125, 90) if lit else (135, 140, 150))
    if lit:
        ImageDraw.Draw(room).ellipse((90, 20, 420, 350), (255, 235, 160))
        room = room.filter(ImageFilter.GaussianBlur(35))
    draw = ImageDraw.Draw(room)
    draw.rectangle((0, 430, 512, 512), (90, 60, 35))
    draw.rectangle((248, 240, 264, 430), (30, 30, 30))
    draw.ellipse((196, 415, 316, 445), (30, 30, 30))
    draw.polygon([(205, 100), (307, 100), (356, 250), (156, 250)], (255, 252, 215) if lit else (60, 60, 65))
    return room


def test_an_output_is_driven_only_after_confirmation(ask, pins):
    assert ask("Turn on the fan", yes=False).outcome == "cancelled"
    assert pins.pin(5).states[-1].state == 1  # It is active low.
    pins.pin(5).clear_states()
    done = ask("打开风扇")
    assert (done.skill, done.outcome) == ("set_output", "done")
    assert levels(pins.pin(5))[-2:] == [0, 1]


def test_a_timed_servo_goes_back(ask, pins):
    started = time.monotonic()
    done = ask("Open the feeder for one second")
    assert done.args == {"output": "feeder", "state": "on", "seconds": 1, "angle": ""}
    assert levels(pins.pin(12))[1:4] == [0.03, 0.08, 0.03]
    assert time.monotonic() - started > 1


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        ("Open the feeder for ten minutes", "The limit for the feeder is 5 seconds."),
        ("Turn the feeder to 160 degrees", "The feeder turns from 0 to 100 degrees only."),
        ("Turn off the fan for ten minutes", "The fan rests in that state, so I can't time it."),
        ("Turn on the lamp in ten minutes", "I can switch an output now, but not at a later time."),
        ("十分钟后打开风扇", "我只能马上控制输出，不能预约。"),
    ],
)
def test_limits_are_refused_and_not_bent(ask, request_, reason):
    done = ask(request_)
    assert (done.outcome, done.reply) == ("failed", reason)


def test_only_the_plain_name_of_an_allowed_output_needs_no_tap(ask, home, web):
    assert ask("Turn on the lamp", yes=False).outcome == "done"
    assert ask("Turn on the bedroom lamp", yes=False).outcome == "cancelled"
    assert ask("Don't turn on the lamp", yes=False).outcome == "not_understood"
    home.settings.change({"home_assistant.url": web.url})
    assert ask("Turn on the bedroom lamp", yes=False).skill == "home_control"


def test_it_is_safe_after_its_limit_and_when_the_daemon_stops(home, pins):
    home.settings.change({"outputs.lamp": OUTPUTS["outputs.lamp"] | {"max_seconds": 1}})
    with Device(home) as device:
        device.calls = {"lamp on": switch("lamp")}
        for _ in range(2):
            eventually(lambda: not pins.pin(6).state)
            device.say("lamp on")
            assert device.finished().reply == "I set the lamp on for up to 1 second."
            assert pins.pin(6).state
    assert not pins.pin(6).state


def test_a_start_makes_them_safe_and_a_removed_one_is_let_go(home, pins):
    pins.pin(6).output_with_state(1)
    outputs = Outputs(home.folder)
    assert (outputs.follow(home.settings.load()), pins.pin(5).state, pins.pin(6).state) == ({}, 1, 0)
    outputs.drive("lamp", 1, 0)
    home.settings.change({"outputs.lamp": None})
    outputs.follow(home.settings.load())
    assert not pins.pin(6).state
    outputs.close()


def test_after_a_crash_the_unit_makes_them_safe_even_with_broken_settings(home):
    home.settings.change({"outputs.feeder": None})
    outputs = Outputs(home.folder)
    outputs.follow(home.settings.load())
    outputs.close()
    home.settings.path.write_text("broken")
    assert run_bimac("outputs").stdout.splitlines() == ["fan\tGPIO 5\toff", "lamp\tGPIO 6\toff"]
    assert "ExecStopPost=-/usr/bin/bimac outputs" in (ROOT / "systemd/bimac.service").read_text()


def test_the_buttons_pin_is_never_taken(ask, home, pins):
    home.settings.change({"outputs.fan": {"pin": 17}})
    assert ask("Turn on the fan").reply.startswith("I can't drive the fan.")
    assert pins.pin(17).function == "input"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[outputs.fan]\npin = '5'", r"\[outputs.fan\].*`pin`"),
        ("[outputs.fan]\nkind = 'lamp'", r"\[outputs.fan\].*`pin`"),
        ("[outputs.fan]\npin = 5\nmax_second = 3", r"\[outputs.fan\].*`max_second`"),
        ("[outputs.fan]\npin = 5\nactive = 'LOW'", '`active` must be one of "high", "low"'),
        ("[outputs.fan]\npin = 5\ncheck = '风扇在转吗'", "`check` must be in English"),
        ("[outputs]\npin = 5", r"\[outputs.NAME\]"),
        ("[output.fan]\npin = 5", "did you mean `outputs`"),
        ("[outputs.a]\npin = 5\n[outputs.b]\npin = 5", "same `pin`"),
    ],
)
def test_a_mistake_in_an_output_is_named(home, text, cause):
    home.settings.path.write_text(text)
    with pytest.raises(SettingsError, match=cause):
        home.settings.load()


@pytest.mark.parametrize(
    ("kind", "frames", "outcome", "ending", "looks"),
    [
        ("lamp", [YES], "done", "I looked again, and it worked.", 1),
        ("lamp", [NO, YES], "done", "I tried twice. I looked again, and it worked.", 2),
        ("lamp", [NO], "failed", "I tried twice. I looked again, and it didn't work.", 2),
        ("relay", [NO, YES], "failed", "hour. I looked again, and it didn't work.", 1),
        ("lamp", [UNCLEAR], "unknown", "hour. I can't tell whether it worked.", 1),
        ("lamp", [Image.new("RGB", (8, 8))], "unknown", "I can't tell whether it worked.", 0),
    ],
)
def test_looking_again_retries_once_where_that_is_harmless(home, kind, frames, outcome, ending, looks):
    home.settings.change({"outputs.lamp": OUTPUTS["outputs.lamp"] | {"kind": kind, "check": "Is it lit?"}})
    with Device(home, camera=ScriptedCamera([NO, *frames])) as device:
        device.calls = {"lamp on": switch("lamp")}
        device.say("lamp on")
        exchange = device.finished()
    assert (exchange.outcome, device.judged) == (outcome, ["Is it lit?"] * looks)
    assert exchange.reply.endswith(ending)


@pytest.mark.parametrize(
    ("command", "sent", "outcome"),
    [("light off", 1, "done"), ("light on", 2, "failed"), ("open door", 1, "failed")],
)
def test_a_home_command_carries_a_spoken_check(home, web, command, sent, outcome):
    home.settings.change({"home_assistant.url": web.url, "home_assistant.allowed": ["light", "door"]})
    web.routes["/api"] = 200, {"response": {"response_type": "action_done"}}
    with Device(home, camera=ScriptedCamera([NO])) as device:
        device.calls = {
            command: ("home_control", {"command": command, "effect": "off" if "off" in command else "on"}),
            "is it on": ("answer", {"question": "", "checks": "step"}),
        }
        device.say(f"{command}, then is it on")
        assert (device.finished().outcome, len(web.requests)) == (outcome, sent)


@pytest.mark.parametrize(("lights", "outcome"), [(False, "failed"), (True, "done")])
def test_a_replay_reports_whether_the_lamp_lit(assistant, engine, pins, lights, outcome):
    speech = engine.voice.recite("Turn on the lamp and check that it is on.")
    (exchange,) = replay(assistant, [lamp(False), lamp(lights)], speech)
    assert (exchange.outcome, "didn't work" in exchange.reply) == (outcome, not lights)
    assert "Not done" not in exchange.reply
    assert levels(pins.pin(6))[-2:] == [1, 0]
