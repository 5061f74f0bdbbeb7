"""Sixteen failures that other Pi projects have met. Those that need a whole system are in `emulated/`:
5 (a wheel that a Pi 4 cannot run), 6 (devices under the unit), 12 (power cuts) and 13 (the data partition).
"""

import configparser
import random
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from bimac.backup.wipe import wipe
from bimac.daemon import loop, machine
from bimac.daemon.cues import ERROR_CUE
from bimac.daemon.notices import Notices
from bimac.daemon.startup import notices_at_start, signal_distress
from bimac.errors import HardwareError, StoreError
from bimac.hardware import camera, gpio, vitals
from bimac.hardware.boards import BOARDS
from bimac.hardware.button import GpioButton
from bimac.hardware.camera import IsolatedCamera, find_camera
from bimac.hardware.light import Pattern
from bimac.media.audio import Audio
from bimac.models import runtime
from bimac.services.delivery import Delivery
from bimac.settings import paths
from bimac.store.salvage import damaged_copies, salvage
from scripted import Device
from support import ROOT, eventually, pitch_of, tone


@pytest.fixture
def real_camera(pi_camera):
    with closing(IsolatedCamera(partial(find_camera, ""))) as driver:
        yield driver


def notices_of(device, home, missing=()):
    missing = dict.fromkeys(missing)
    notices = notices_at_start(home, device.peripherals, missing)
    return Notices(home, device.daemon.announce, notices, missing)


@pytest.mark.parametrize("mood", ["hung", "crashes"])
def test_1_a_stuck_capture_is_named_and_the_camera_restarted(home, real_camera, pi_camera, mood, monkeypatch):
    monkeypatch.setattr(camera, "CAPTURE_SECONDS", 1)
    with Device(home, camera=real_camera) as device:
        pi_camera.write_text(mood)
        threads = []
        for _ in range(2):
            device.tap()
            assert device.finished().reply == "My camera isn't working."
            threads.append(sum(not isinstance(thread, threading.Timer) for thread in threading.enumerate()))
        assert (threads[1], real_camera._process.poll() is None) == (threads[0], False)
        pi_camera.write_text("well")
        device.tap()
        assert device.finished().outcome == "done"


def test_1_a_frozen_driver_process_is_replaced(real_camera, monkeypatch):
    monkeypatch.setattr(camera, "CAPTURE_SECONDS", 1)
    real_camera.probe()
    real_camera._process.send_signal(signal.SIGSTOP)
    with pytest.raises(HardwareError, match="timed out"):
        real_camera.capture()
    assert real_camera.capture().size == (32, 24)


def test_2_the_camera_survives_running_out_of_memory_and_leaks_nothing(real_camera, pi_camera):
    pi_camera.write_text("out of memory")
    with pytest.raises(HardwareError, match="memory"):
        real_camera.capture()
    pi_camera.write_text("well")
    usage = []
    for count in (200, 5000):
        for _ in range(count):
            real_camera.capture()
        both = [psutil.Process(), psutil.Process(real_camera._process.pid)]
        usage.append([(process.num_fds(), process.memory_info().rss >> 20) for process in both])
    descriptors, megabytes = np.diff(usage, axis=0).max(axis=(0, 1))
    assert descriptors <= 0
    assert megabytes < 5  # Keeping each of these small photos would take 15.


def test_3_the_camera_shoots_at_the_deadline_without_a_lock(real_camera, pi_camera):
    pi_camera.write_text("never locks")
    assert real_camera.capture().size == (32, 24)


def test_4_the_build_fails_if_the_program_shadows_numpy(tmp_path):
    def check():
        command = [sys.executable, "-P", ROOT / "image_build/selfcheck.py"]
        return subprocess.run(command, env={"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True)

    (tmp_path / "bimac").mkdir()
    (tmp_path / "bimac/__init__.py").touch()
    assert check().returncode == 0
    (tmp_path / "numpy.py").touch()
    assert "shadows the system's numpy" in check().stderr


@pytest.mark.parametrize("number", [0, 4, 15])
def test_7_the_header_is_found_whatever_its_number(number, tmp_path, monkeypatch):
    labels = {
        0: "gpio-brcmstb",
        4: "raspberrypi-exp-gpio",
        10: "gpio-brcmstb",
        15: "other",
        number: "pinctrl-rp1",
    }
    for chip in labels:
        (tmp_path / f"gpiochip{chip}").touch()
    still_open = set()
    lgpio = SimpleNamespace(
        error=OSError,
        gpiochip_open=lambda chip: still_open.add(chip) or chip,
        gpio_get_chip_info=lambda handle: [0, 54, f"gpiochip{handle}", labels[handle]],
        gpiochip_close=still_open.remove,
    )
    monkeypatch.setitem(sys.modules, "lgpio", lgpio)
    monkeypatch.setattr(gpio, "DEVICES", tmp_path)
    assert (gpio.header_chip(), still_open) == (number, set())


@pytest.mark.parametrize("seed", range(5))
def test_8_recording_ends_whatever_edges_bounce_or_are_lost(device, seed):
    rng, recording = random.Random(seed), []
    device.microphone.start = lambda: recording.append(True)
    device.microphone.stop = lambda: recording.append(False) or tone()
    for _ in range(30):
        rng.choice([device.button.press, device.button.release])()
        time.sleep(rng.choice([0, 0.001, 0.04]))
    device.button.press()
    eventually(lambda: recording[-1:] == [True])
    device.button.down = False  # with no edge
    eventually(lambda: not recording[-1], seconds=machine.LONGEST_HOLD_SECONDS / 3)
    assert recording == [True, False] * (len(recording) // 2)


def test_8_a_stuck_button_is_named_and_works_once_freed(device, home, monkeypatch):
    monkeypatch.setattr(machine, "LONGEST_HOLD_SECONDS", 0.6)
    device.button.press()
    assert device.finished().reply.endswith("it is stuck.")
    assert list(notices_at_start(home, device.peripherals, {})) == ["stuck button"]
    device.button.release()
    time.sleep(0.05)
    device.tap()
    assert device.finished().outcome == "done"


def test_9_an_unplugged_microphone_is_named_and_hears_again(home, sound_card):
    sound_card.microphone.probe()
    with Device(home, microphone=sound_card.microphone) as device:
        device.button.press()
        time.sleep(0.3)
        sound_card.unplug()
        time.sleep(0.8)
        device.button.release()
        assert device.finished().reply == "My microphone isn't working."
        sound_card.plug_in()
        sound_card.microphone.probe()
        sound_card.unplug()  # and once more, between presses
        sound_card.plug_in()
        heard, transcribe = [], device.transcribe
        device.transcribe = lambda audio, *hints: heard.append(audio) or transcribe(audio, *hints)
        sound_card.speaker.probe()
        device.button.press()
        time.sleep(1.5)  # It is listening again well before this, even on a busy machine.
        sound_card.speaker.play(tone(0.5), threading.Event())
        time.sleep(0.3)
        device.button.release()
        assert device.finished().outcome == "done"
    assert np.count_nonzero(np.abs(heard[-1].samples) > 0.001) / heard[-1].rate == pytest.approx(
        0.5, abs=0.05
    )


def test_10_each_part_may_come_late(home, sound_card, pins, pi_camera, real_camera):
    sound_card.unplug()
    pi_camera.write_text("absent")
    parts = {"camera": real_camera, "microphone": sound_card.microphone, "speaker": sound_card.speaker}
    with (
        closing(GpioButton(BOARDS["usb"].button)) as squatter,
        closing(GpioButton(BOARDS["usb"].button)) as button,
        Device(home, button=button, **parts) as device,
    ):
        squatter.probe()
        assert device.peripherals.missing().keys() >= {"button", "microphone", "speaker"}
        notices = notices_of(device, home, ["microphone"])
        with pytest.raises(HardwareError):
            notices.tell()

        squatter.close()
        sound_card.plug_in()
        pi_camera.write_text("well")
        real_camera.close()
        assert device.peripherals.missing() == {}
        device.said.clear()
        notices.tell()
        assert device.said[0].startswith("Hello.")
        pins.pin(17).drive_low()
        pins.pin(17).drive_high()
        assert device.finished().reply == "A white square."


def test_11_speech_goes_out_at_48_khz_with_its_pitch_and_length(sound_card, tmp_path):
    sound_card.define(f'type file; slave.pcm {{ type null }}; file "{tmp_path}/played.raw"')
    sound_card.speaker.play(tone(1, 22_050), threading.Event())
    played = Audio(np.trim_zeros(np.fromfile(tmp_path / "played.raw", np.float32)), 48_000)
    assert (played.seconds, pitch_of(played)) == (pytest.approx(1, abs=0.05), pytest.approx(440, abs=2))


def test_13_a_full_disk_is_named_and_can_still_be_cleared(device, home, monkeypatch):
    home.store.notes.add("old", "", "", [np.zeros(4)], b"photo")
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1_000_000))
    notices_of(device, home).tell()
    assert "My storage is full" in device.said[0]
    with pytest.raises(StoreError, match="full"):
        home.store.notes.add("new", "", "", [np.zeros(4)], b"photo")
    device.tap()
    assert device.finished().outcome == "done"
    home.store.notes.delete(1)
    assert home.store.notes.where() == []


def test_13_a_damaged_database_keeps_what_can_be_read(device, home):
    for number in range(300):
        home.store.database.run(
            "INSERT INTO notes VALUES (NULL, 0, ?, '', '', '', NULL)", f"note {number:0200}"
        )
    assert not salvage(home.store.database)
    content = bytearray((file := home.store.database.file).read_bytes())
    page = content.index(f"note {150:0200}".encode()) // 4096 * 4096
    content[page : page + 4096] = b"\xff" * 4096
    file.write_bytes(content)

    notices_of(device, home).tell()
    assert "storage was damaged" in device.said[0]
    assert 280 <= len(home.store.notes.where()) < 300
    assert [copy.read_bytes() for copy in damaged_copies(home.store.database)] == [content]
    wipe(home.folder)
    assert damaged_copies(home.store.database) == []


def test_13_a_damaged_database_with_no_room_to_mend_it_is_named(device, home, monkeypatch, caplog):
    home.store.notes.add("old", "", "", [np.zeros(4)], None)
    home.store.database.file.write_bytes(content := home.store.database.file.read_bytes()[:-4096])
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1_000_000))
    notices_of(device, home).tell()
    assert "I couldn't mend it" in device.said[0] and "MB more room" in caplog.text
    assert [file.read_bytes() for file in home.folder.glob("bimac.*")] == [content]


def test_14_the_watchdogs_limits_fit_the_hardware_and_the_loop():
    settings = configparser.ConfigParser(strict=False)
    settings.read([ROOT / "systemd/bimac.service", *ROOT.glob("image_build/**/system.conf.d/*")])
    assert all(0 < settings["Manager"].getint(f"{kind}WatchdogSec") <= 15 for kind in ("Runtime", "Reboot"))
    assert settings["Service"].getint("WatchdogSec") >= 3 * loop.HEARTBEAT_SECONDS
    assert settings["Service"].getint("TimeoutStartSec") >= 300


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(loop, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(loop, "STALLED_SECONDS", 0.5)


def test_14_a_hung_model_starves_the_watchdog_however_often_it_is_pressed(impatient, device):
    unstuck = threading.Event()
    device.transcribe = lambda audio, names, draft: unstuck.wait(20) and "tell_time"
    device.say("")
    eventually(lambda: time.monotonic() - device.beats[-1] > 0.5)
    starved = len(device.beats)
    device.say("")
    assert len(device.beats) == starved
    unstuck.set()
    eventually(lambda: len(device.beats) > starved + 3)


def test_15_a_clock_jump_upsets_no_request_timer_or_message(device, home, mail, monkeypatch):
    home.store.timers.start(60, "en")
    home.store.outbox.add("email", "Ana", "ana@example.com", "", "hi", None)
    device.reach_confirmation("Sam")
    real = time.time
    for years in (-3, 3):
        monkeypatch.setattr(time, "time", lambda years=years: real() + years * 365 * 86400)
        assert 0 < home.store.timers.where()[0].left <= 60
    device.tap()
    exchange = device.finished()
    assert exchange.outcome == "done" and all(0 <= ms < 60_000 for ms in exchange.timings_ms.values())
    Delivery(home.store, home.settings.load()).deliver_due()
    assert len(mail.received) == 1


def test_16_a_weak_supply_is_named_once_and_slowness_restarts_nothing(impatient, device, home):
    notices = notices_of(device, home)
    notices.tell()
    (sensor := vitals.SYS / "class/hwmon/hwmon2").mkdir(parents=True)
    (sensor / "name").write_text("rpi_volt\n")
    (sensor / "in0_lcrit_alarm").write_text("1\n")
    for _ in range(2):
        notices.tell()
    assert device.said[2:] == ["My power supply is too weak."]

    graph = runtime.Graph.__new__(runtime.Graph)
    graph.session = SimpleNamespace(run=lambda *arguments: time.sleep(0.05) or [])
    device.transcribe = lambda audio, names, draft: (
        [graph.run() for _ in range(40)] and "tell_time"
    )  # four times the limit
    device.say("")
    assert device.finished().outcome == "done"
    assert np.diff(device.beats).max() < 1


def test_the_first_start_greets_in_both_languages_and_names_what_is_missing(device, home):
    paths.TEMPORARY_STORAGE.touch()
    for _ in range(2):  # The second start, in the same boot, has nothing new to say.
        notices_of(device, home, ["camera", "speaker"]).tell()
    english, chinese = device.said
    assert re.fullmatch(r"Hello\..* My camera isn't working\. I can't use my card's storage.*", english)
    assert chinese.startswith("你好。") and "摄像头" in chinese


def test_without_models_a_press_still_gets_a_cue(home):
    device = Device(home)
    distress = threading.Thread(target=signal_distress, args=(device.peripherals, 1))
    distress.start()
    device.light.wait_for(Pattern.ERROR, seconds=20)
    device.tap()
    distress.join(20)
    assert device.speaker.played == [ERROR_CUE]
