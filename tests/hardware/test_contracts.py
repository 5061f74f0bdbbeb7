"""What the daemon relies on, asked alike of each fake and of its real drivers."""

import ast
import os
import pty
import sys
import threading
import time
from contextlib import closing
from functools import partial
from importlib.metadata import PackageNotFoundError, distribution
from types import SimpleNamespace
from typing import get_args

import numpy as np
import psutil
import pytest
from gpiozero.pins.mock import MockSPIDevice
from PIL import Image

from bimac.errors import HardwareError
from bimac.hardware import light, portaudio, sound_drivers, vitals
from bimac.hardware.boards import BOARDS
from bimac.hardware.button import FakeButton, GpioButton
from bimac.hardware.camera import FakeCamera, IsolatedCamera, find_camera
from bimac.hardware.light import FakeLight, GpioLight, Pattern
from bimac.hardware.microphone import FakeMicrophone
from bimac.hardware.peripherals import board_for
from bimac.hardware.portaudio import Card
from bimac.hardware.sound_drivers import Pcm, PortAudioSpeaker
from bimac.hardware.speaker import FakeSpeaker
from bimac.hardware.terminal import KeyboardButton, TerminalLight
from bimac.media.audio import Audio
from bimac.media.photo import full_frame
from bimac.settings.schema import Hardware, Settings
from support import ROOT, eventually, pitch_of, tone

WIRED = [name for name, board in BOARDS.items() if board.button]


@pytest.fixture(params=["fake", "keyboard", *WIRED])
def button(request, pins):
    if request.param == "fake":
        fake = FakeButton()
        yield SimpleNamespace(driver=fake, press=fake.press, release=fake.release)
    elif request.param == "keyboard":
        keyboard, terminal = pty.openpty()
        space = partial(os.write, keyboard, b" ")
        with closing(KeyboardButton(terminal)) as driver:
            yield SimpleNamespace(driver=driver, press=space, release=space)
        os.close(keyboard)
        os.close(terminal)
    else:
        wiring = BOARDS[request.param].button
        pin = pins.pin(wiring.pin)
        press, release = (pin.drive_low, pin.drive_high)[:: 1 if wiring.pressed == "low" else -1]
        with closing(GpioButton(wiring)) as driver:
            yield SimpleNamespace(driver=driver, press=press, release=release)


def test_a_button_reports_each_edge_and_its_level(button):
    edges = []
    button.driver.watch(edges.append)
    for _ in range(2):
        button.driver.probe()
    assert not button.driver.is_down()
    button.press()
    eventually(lambda: edges == [True] and button.driver.is_down())
    button.release()
    eventually(lambda: edges == [True, False] and not button.driver.is_down())


class Apa102Chain(MockSPIDevice):
    def __init__(self):
        super().__init__(clock_pin=11, mosi_pin=10, miso_pin=9, select_pin=7)
        self.frame = bytes(20)

    def on_bit(self):
        if len(self.rx_buf) == 160:
            self.frame = self.rx_word().to_bytes(20)


@pytest.fixture(params=["fake", "terminal", *WIRED])
def lamp(request, pins, capsys):
    """A light, and a way to see whether it is fully lit."""
    if request.param == "fake":
        fake = FakeLight()
        yield fake, lambda: fake.shown[-1:] == [Pattern.LISTENING]
    elif request.param == "terminal":
        yield TerminalLight(), lambda: "listening" in capsys.readouterr().out
    else:
        wiring = BOARDS[request.param].light
        chain = Apa102Chain() if wiring.kind == "apa102" else None

        def is_lit():
            if chain:
                return chain.frame[4:16] == b"\xe6\xff\xff\xff" * 3
            return all(pins.pin(pin).state == (wiring.lit == "high") for pin in wiring.pins)

        with closing(GpioLight(wiring)) as driver:
            yield driver, is_lit
        assert not is_lit()


@pytest.mark.filterwarnings("ignore::gpiozero.SPISoftwareFallback")
def test_a_light_is_lit_by_the_time_show_returns(lamp):
    driver, is_lit = lamp
    driver.probe()
    assert not is_lit()
    driver.show(Pattern.LISTENING)
    assert is_lit()


def test_a_light_blinks_and_then_holds(pins, monkeypatch):
    monkeypatch.setattr(light, "STEP_SECONDS", 0.002)
    with closing(GpioLight(BOARDS["usb"].light)) as led:
        led.show(Pattern.ERROR)
        led.probe()
        eventually(lambda: len(pins.pin(27).states) > 6)
        led.show(Pattern.LISTENING)
        pins.pin(27).clear_states()
        time.sleep(0.05)
        assert [state.state for state in pins.pin(27).states] == [True]


def test_the_patterns_differ_without_colour():
    assert len({(pattern.rhythm.count("#"), len(pattern.rhythm)) for pattern in Pattern}) == len(Pattern)


def test_a_pin_in_use_is_named(pins):
    with closing(GpioButton(BOARDS["usb"].button)) as first, pytest.raises(HardwareError, match="GPIO 17"):
        first.probe()
        GpioLight(board_for(Settings(hardware="usb", light_pin=17)).light).probe()


@pytest.fixture(params=["fake", "file", "picamera2"])
def camera(request, pi_camera, tmp_path):
    picture = Image.new("RGB", (32, 24), "white")
    picture.putpixel((0, 0), (255, 0, 0))
    picture.save(tmp_path / "still.png")
    if request.param == "fake":
        yield FakeCamera(picture)
    else:
        setting = str(tmp_path / "still.png") if request.param == "file" else ""
        with closing(IsolatedCamera(partial(find_camera, setting))) as driver:
            yield driver


def test_a_camera_gives_a_settled_rgb_photo_each_time(camera):
    camera.probe()
    for _ in range(2):
        photo = camera.capture()
        assert (photo.getpixel((0, 0)), photo.getpixel((9, 9))) == ((255, 0, 0), (255, 255, 255))


@pytest.mark.parametrize("first", ["never focuses", "fixed focus"])
def test_a_pi_camera_starts_afresh_whatever_the_last_photo_left(pi_camera, first):
    pi_camera.write_text(first)
    with closing(IsolatedCamera(partial(find_camera, ""))) as camera:
        camera.capture()
        pi_camera.write_text("well")
        assert camera.capture().getpixel((9, 9)) == (255, 255, 255)


def test_rotation_is_clockwise(pi_camera):
    with closing(IsolatedCamera(partial(find_camera, ""), rotation=90)) as camera:
        photo = camera.capture()
    assert (photo.size, photo.getpixel((23, 0))) == ((24, 32), (255, 0, 0))


def test_a_large_frame_is_kept_for_reading_and_turned_too(tmp_path):
    Image.new("RGB", (2304, 1296), "white").save(tmp_path / "still.png")
    with closing(IsolatedCamera(partial(find_camera, str(tmp_path / "still.png")), rotation=90)) as camera:
        photo = camera.capture()
    assert (photo.size, full_frame(photo).size) == ((576, 1024), (1296, 2304))


def test_a_device_that_is_no_webcam_is_named():
    with pytest.raises(HardwareError, match="/dev/null gave no photo"):
        IsolatedCamera(partial(find_camera, "/dev/null")).capture()


def methods(*files):
    return {
        (owner.name, method.name): method.args
        for file in files
        for owner in ast.parse(file.read_text()).body
        if isinstance(owner, ast.ClassDef)
        for method in owner.body
        if isinstance(method, ast.FunctionDef)
    }


def test_the_stand_in_takes_only_calls_that_picamera2_takes():
    try:
        source = distribution("picamera2").locate_file("picamera2")
    except PackageNotFoundError:
        pytest.skip("this reads picamera2's source: pip install --no-deps picamera2")
    real = methods(source / "picamera2.py", source / "request.py")
    ours = methods(ROOT / "tests/stand_ins/picamera2.py")
    del ours["CompletedRequest", "__init__"]
    del ours["Picamera2", "_apply_trigger"]
    assert len(ours) == 10
    for name, signature in ours.items():
        theirs = [argument.arg for argument in real[name].args]
        assert [argument.arg for argument in signature.args] == theirs[: len(signature.args)]
        assert {argument.arg for argument in signature.kwonlyargs} <= set(theirs)
        assert len(signature.args) >= len(theirs) - len(real[name].defaults)


@pytest.fixture(params=["fake", "portaudio"])
def sound(request):
    """A speaker, and a microphone that hears a note of 440 Hz while that plays."""
    if request.param == "fake":
        return SimpleNamespace(microphone=FakeMicrophone(tone(0.5)), speaker=FakeSpeaker())
    return request.getfixturevalue("sound_card")


def test_a_microphone_hears_from_its_start_and_nothing_from_before(sound):
    sound.microphone.probe()
    sound.speaker.play(tone(0.3, pitch=1000), threading.Event())
    time.sleep(0.2)
    for _ in range(2):
        sound.microphone.start()
        sound.speaker.play(tone(0.5), threading.Event())
        time.sleep(0.3)
        heard = sound.microphone.stop()
        note = Audio(heard.samples[np.abs(heard.samples) > 0.001], heard.rate)
        assert note.seconds == pytest.approx(0.5, abs=0.03)
        assert pitch_of(heard) == pytest.approx(440, abs=3)


def test_a_recording_can_be_read_as_it_grows(sound):
    sound.microphone.start()
    sound.speaker.play(tone(0.3), threading.Event())
    start = sound.microphone.since(0).samples
    sound.speaker.play(tone(0.3), threading.Event())
    so_far = np.concatenate([start, sound.microphone.since(len(start)).samples])
    assert 0 < len(start) < len(so_far)
    assert np.array_equal(sound.microphone.stop().samples[: len(so_far)], so_far)


@pytest.mark.parametrize("part", ["microphone", "speaker"])
def test_a_sound_driver_stays_small(sound_card, part):
    driver = getattr(sound_card, part)
    sound_card.microphone.start()
    sound_card.speaker.play(tone(0.05), threading.Event())
    sound_card.microphone.stop()
    libraries = [each.path for each in psutil.Process(driver.pid).memory_maps()]
    assert any("portaudio" in each for each in libraries)
    assert not any("numpy" in each or "opencc" in each for each in libraries)


def test_a_microphone_reopens_when_cards_change_unless_it_is_recording(sound_card, tmp_path, monkeypatch):
    monkeypatch.setattr(portaudio, "DEVICES", tmp_path)
    microphone = sound_card.microphone
    microphone.start()
    first = microphone.pid
    os.utime(tmp_path, (1, 1))
    microphone.probe()
    eventually(lambda: microphone.since(0).seconds > 0.1)
    assert (microphone.stop().seconds > 0.1, microphone.pid) == (True, first)
    microphone.probe()
    assert microphone.pid != first


def test_a_speaker_returns_when_it_is_stopped(sound):
    stop = threading.Event()
    sound.speaker.probe()
    sound.speaker.wake()
    playing = threading.Thread(target=sound.speaker.play, args=(tone(25), stop))
    playing.start()
    playing.join(1)
    assert playing.is_alive()
    stop.set()
    playing.join(10)
    assert not playing.is_alive()
    sound.speaker.play(tone(0.05), threading.Event())


class SlowCard:
    """In sounddevice's place: a speakerphone that drops the first fifth of a second of each stream."""

    PortAudioError, latency = OSError, 0.12

    def __init__(self):
        self.RawOutputStream, self.heard, self.opened, self.is_open = self.open, [], 0, False
        self.query_devices = self.check_output_settings = self.start = self.abort = lambda **format: None

    def open(self, **format):
        self.opened, self.is_open, self._deaf_for = self.opened + 1, True, 9600
        return self

    def write(self, data):
        samples = np.frombuffer(data, np.float32)
        self.heard.append(samples[self._deaf_for :])
        self._deaf_for = max(0, self._deaf_for - len(samples))
        time.sleep(0.001)

    def close(self):
        self.is_open = False


def test_a_slow_speakerphone_loses_nothing_and_is_let_go(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", card := SlowCard())
    monkeypatch.setenv("PA_ALSA_PLUGHW", "1")
    speaker, sound = PortAudioSpeaker(Card()), Pcm(np.ones(4800, np.float32).tobytes())
    for streams in (1, 2):
        for _ in range(2):
            speaker.play(sound, threading.Event())
        assert card.opened == streams
        eventually(lambda: not card.is_open)
    assert np.concatenate(card.heard).sum() == 4 * 4800

    speaker.wake()
    eventually(lambda: card.opened == 3)
    eventually(lambda: not card.is_open)


@pytest.mark.parametrize("runs_on", [True, False])
def test_only_a_sound_that_runs_on_is_joined_to_the_next(monkeypatch, runs_on):
    monkeypatch.setitem(sys.modules, "sounddevice", card := SlowCard())
    monkeypatch.setenv("PA_ALSA_PLUGHW", "1")
    monkeypatch.setattr(sound_drivers, "BUFFER_SECONDS", 20)  # so that a busy machine is in time
    speaker, samples = PortAudioSpeaker(Card()), np.ones(4800, np.float32).tobytes()
    for sound in (Pcm(samples, runs_on=runs_on), Pcm(samples)):
        speaker.play(sound, threading.Event())
        time.sleep(0.01)
    eventually(lambda: not card.is_open)
    assert np.trim_zeros(np.concatenate(card.heard).ravel()).all() == runs_on


def devices(*cards):
    return [
        {"index": index, "name": name, "max_input_channels": inputs, "max_output_channels": outputs}
        for index, (name, inputs, outputs) in enumerate(cards)
    ]


def test_a_card_is_chosen_by_name_and_its_mixer_is_set(tmp_path, monkeypatch):
    (tmp_path / "amixer").write_text(f'#!/bin/sh\n(echo "$@"; cat) > {tmp_path}/mixed')
    (tmp_path / "amixer").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    present = devices(
        ("vc4-hdmi-0: MAI PCM i2s-hifi-0 (plughw:0,0)", 0, 2),
        ("HD Webcam: USB Audio (plughw:1,0)", 2, 0),
        ("Speakerphone: USB Audio (plughw:3,0)", 1, 2),
    )
    monkeypatch.setattr(portaudio, "DEVICES", tmp_path)
    (tmp_path / "pcmC3D0p").touch()
    card = Card(("usb",), ("sset PCM 90%",))
    assert (card.prepare(present, "input"), card.prepare(present, "output")) == (2, 2)
    assert (tmp_path / "mixed").read_text() == "-c 3 --stdin\nsset PCM 90%\n"
    present[2]["max_output_channels"] = 0  # as PortAudio lists it while it plays
    assert card.prepare(present, "input") == 2
    with pytest.raises(ValueError, match="'usb'"):
        card.prepare(present[:2], "output")


def test_the_default_board_follows_the_machine():
    assert set(get_args(Hardware)) == {"auto", *BOARDS}
    assert board_for(Settings()) == BOARDS["laptop"]
    (tree := vitals.SYS / "firmware/devicetree/base").mkdir(parents=True)
    (tree / "model").write_text("Raspberry Pi 5 Model B Rev 1.0\0")
    assert board_for(Settings()) == BOARDS["usb"]
    assert board_for(Settings(button_pin=5)).button.pin == 5
