"""Many presses with random timing and faults must leave memory, threads and descriptors flat."""

import gc
import logging
import os
import random
import signal
import time
from contextlib import closing
from functools import partial

import numpy as np
import psutil
import pytest

from bimac.daemon import debounce, loop, machine
from bimac.hardware import camera, microphone, speaker
from bimac.hardware.camera import IsolatedCamera, find_camera
from bimac.hardware.light import Pattern
from bimac.hardware.microphone import IsolatedMicrophone
from bimac.hardware.sound_drivers import Pcm
from bimac.hardware.speaker import FakeSpeaker, IsolatedSpeaker
from bimac.language import language_of
from bimac.skills import SKILLS
from bimac_bundle.evaluation.speed.sound import PlayedMicrophone
from scripted import Device, Mute, broken
from store import test_store
from support import eventually, tone

SCALE = float(os.environ.get("SOAK_SCALE", 1))
SCRIPTED_PRESSES, REAL_PRESSES, KILLS = (round(count * SCALE) for count in (20_000, 1000, 1000))
SAMPLES = 20
AT_REST = (Pattern.READY, Pattern.CONFIRM, Pattern.WATCHING)


def settle(device, outcomes):
    """Let every turn end, and drop what the fakes have collected."""
    device.button.release()
    time.sleep(0.1)
    eventually(lambda: not device.daemon._turns, seconds=120)
    device.light.wait_for(Pattern.READY, Pattern.WATCHING, seconds=120)
    while not device.exchanges.empty():
        exchange = device.exchanges.get()
        outcomes[exchange.outcome.value] = outcomes.get(exchange.outcome.value, 0) + 1
    for kept in (device.looks, device.said, device.sent, device.beats, getattr(device.speaker, "played", [])):
        kept.clear()
    del device.light.shown[:-1]


def usage():
    gc.collect()
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return [
        # Without mapped files: the system reads a model's pages in as they are used, and may drop them.
        sum(memory.rss - memory.shared for memory in map(psutil.Process.memory_info, processes)) >> 20,
        len(gc.get_objects()) // 1000,
        sum(process.num_threads() for process in processes),
        sum(process.num_fds() for process in processes),
        len(processes),
    ]


def assert_flat(samples, outcomes, megabytes):
    """The first fifth is left out: caches fill."""
    print(f"\noutcomes {outcomes}\nMB, thousands of objects, threads, descriptors, processes: {samples}")
    early, late = np.array_split(np.array(samples[len(samples) // 5 :]), 2)
    assert (late.max(axis=0) - early.max(axis=0) <= [megabytes, 2, 0, 0, 0]).all()


@pytest.fixture(autouse=True)
def forgetful_logging():
    logging.disable()  # pytest would keep every record, with its traceback.
    yield
    logging.disable(logging.NOTSET)


def test_presses_with_scripted_models_and_real_driver_processes(home, pi_camera, monkeypatch):
    for module, name, seconds in [
        (machine, "TAP_SECONDS", 0.008),
        (machine, "CONFIRM_SECONDS", 0.05),
        (machine, "LONGEST_HOLD_SECONDS", 0.04),
        (debounce, "SETTLE_SECONDS", 0.001),
        (loop, "BUTTON_CHECK_SECONDS", 0.01),
        (camera, "CAPTURE_SECONDS", 0.3),
        (microphone, "CALL_SECONDS", 0.3),
        (speaker, "GRACE_SECONDS", 0.3),
    ]:
        monkeypatch.setattr(module, name, seconds)
    rng, samples, outcomes = random.Random(0), [], {}
    with (
        closing(IsolatedCamera(partial(find_camera, ""))) as cam,
        closing(
            IsolatedMicrophone(partial(PlayedMicrophone, Pcm(tone().samples.tobytes(), tone().rate)))
        ) as recorder,
        closing(IsolatedSpeaker(Mute)) as player,
        Device(home, camera=cam, microphone=recorder, speaker=player) as device,
    ):
        assert device.peripherals.missing() == {}  # Each driver now has a process to harm.
        for press in range(1, SCRIPTED_PRESSES + 1):
            device.transcript = rng.choice(["tell_time", "none", "Sam", "Sam", "pair_phone", "x" * 600])
            if rng.random() < 0.005:
                rng.choice([cam, recorder, player])._process.send_signal(
                    rng.choice([signal.SIGKILL, signal.SIGSTOP])
                )
            pi_camera.with_suffix(".new").write_text(
                rng.choice(["hung", "crashes", "out of memory"]) if rng.random() < 0.005 else "well"
            )
            pi_camera.with_suffix(".new").replace(pi_camera)
            device.look = (
                (lambda photo, *hooks: 1 / 0) if rng.random() < 0.02 else partial(Device.look, device)
            )

            device.button.press()
            time.sleep(rng.choice([0, 0.002, 0.002, 0.012, 0.012, 0.012, 0.05]))
            if rng.random() < 0.03:
                device.button.down = False  # a lost edge
            else:
                device.button.release()
            time.sleep(rng.choice([0, 0.003, 0.01, 0.02, 0.03]))
            if rng.random() < 0.25:  # Or a busy machine would cancel nearly all.
                device.light.wait_for(*AT_REST, seconds=120)
            if press % (SCRIPTED_PRESSES // SAMPLES) == 0:
                pi_camera.write_text("well")
                settle(device, outcomes)
                assert device.peripherals.missing() == {}
                samples.append(usage())
    assert outcomes.keys() >= {"done", "failed", "cancelled", "not_understood"}
    assert_flat(samples, outcomes, megabytes=5)


def test_kills_during_sends(home, mail, web, monkeypatch):
    monkeypatch.setattr(test_store, "KILLS", KILLS)
    test_store.test_random_kills_lose_and_duplicate_nothing(home, mail, web)


def hold(device, seconds):
    device.button.press()
    time.sleep(seconds)
    device.button.release()


def test_presses_with_the_real_models(home, engine, photos):
    examples = [text for skill in SKILLS.values() for text in skill.examples if language_of(text) == "en"]
    requests = [engine.voice.recite(text) for text in examples]
    rng, samples, outcomes = random.Random(0), [], {}
    long_enough = machine.TAP_SECONDS + 0.05
    with Device(home, engine, speaker=FakeSpeaker(speed=np.inf)) as device:
        # Memory rises to what the largest request needs, so each is made once before any is counted.
        device.assistant.warm_up()
        device.camera.capture = photos["page"].copy
        for speech in requests:
            device.microphone.stop = lambda speech=speech: speech
            hold(device, long_enough)
            time.sleep(0.1)
            device.light.wait_for(*AT_REST, seconds=120)
        for press in range(1, REAL_PRESSES + 1):
            photo, speech = rng.choice(list(photos.values())), rng.choice(requests)
            device.camera.capture = broken if rng.random() < 0.4 else photo.copy
            device.microphone.stop = broken if rng.random() < 0.1 else lambda speech=speech: speech
            hold(device, rng.choice([0.05, long_enough, long_enough]))
            time.sleep(rng.uniform(0.05, 0.6))
            if rng.random() < 0.3:  # The rest are cut short, in mid-pass, by the next press.
                device.light.wait_for(*AT_REST, seconds=120)
            if press % (REAL_PRESSES // SAMPLES) == 0:
                settle(device, outcomes)
                samples.append(usage())
    assert outcomes.keys() >= {"done", "failed", "cancelled"}
    assert_flat(samples, outcomes, megabytes=15)
