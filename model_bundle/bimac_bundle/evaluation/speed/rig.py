"""Peripherals for the benchmark. As on a board, the camera, microphone and speaker each have a process."""

import queue
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

import psutil

from bimac.agent.exchange import Exchange
from bimac.daemon import cues
from bimac.daemon.replay import AT_REST, DEADLINE_SECONDS, press
from bimac.errors import BimacError
from bimac.hardware.button import FakeButton
from bimac.hardware.camera import IsolatedCamera
from bimac.hardware.light import FakeLight
from bimac.hardware.microphone import CALL_SECONDS, IsolatedMicrophone
from bimac.hardware.peripherals import Peripherals
from bimac.hardware.sound_drivers import Pcm
from bimac.hardware.speaker import IsolatedSpeaker
from bimac.media.audio import Audio
from bimac_bundle.evaluation.speed.camera import SlowCamera
from bimac_bundle.evaluation.speed.sound import MuteSpeaker, PlayedMicrophone

# The speaker is given a copy at the owner's volume, so a cue is known by its rate and its length.
CUES = {(cue.rate, cue.seconds): cue for cue in vars(cues).values() if isinstance(cue, Audio)}


class Arrival(NamedTuple):
    at: float
    seconds: float
    cue: Audio | None = None


class HastySpeaker(IsolatedSpeaker):
    """Plays in no time, and works out the silences that a real one would have left."""

    def __init__(self) -> None:
        super().__init__(MuteSpeaker)
        self.arrivals: list[Arrival] = []

    def play(self, audio: Audio, stop: threading.Event) -> None:
        self.arrivals.append(Arrival(time.monotonic(), audio.seconds, CUES.get((audio.rate, audio.seconds))))
        super().play(audio, stop)

    def reply(self) -> list[Arrival]:
        """Up to any cue to confirm. No cue is a part of it."""
        sounds = takewhile(lambda sound: sound.cue is not cues.CONFIRM_CUE, self.arrivals)
        return [sound for sound in sounds if not sound.cue]

    def longest_gap(self) -> float:
        """Each sound is made while the one before it plays."""
        return max([0, *(after.at - before.at - before.seconds for before, after in pairwise(self.reply()))])


class Rig:
    def __init__(self, folder: Path) -> None:
        self._view = folder / "view"
        self._button, self._light = FakeButton(), FakeLight()
        self._camera = IsolatedCamera(partial(SlowCamera, self._view))
        self._microphone = IsolatedMicrophone(partial(PlayedMicrophone, Pcm(b"")))
        self.speaker = HastySpeaker()
        self.peripherals = Peripherals(
            self._button, self._light, self._camera, self._microphone, self.speaker
        )
        self.finished: queue.SimpleQueue[Exchange] = queue.SimpleQueue()
        """The daemon puts each request here as it ends."""

    @contextmanager
    def opened(self) -> Iterator[None]:
        with closing(self._camera), closing(self._microphone), closing(self.speaker):
            yield

    def aim(self, photo: Path) -> None:
        shutil.copyfile(photo, self._view.with_name("next")).replace(self._view)  # A watch may be looking.

    def press(self, photo: Path, speech: Audio, hold: float) -> Exchange:
        """Returns when the reply is over. Its wait is by this rig's clock, and not by the daemon's own."""
        self.aim(photo)
        self._microphone.call("expect", Pcm(speech.samples.tobytes(), speech.rate), seconds=CALL_SECONDS)
        self.speaker.arrivals.clear()
        released_at = press(self._button, self._light, hold, confirm=True)
        exchange = self.finished.get(timeout=DEADLINE_SECONDS)
        self._light.wait_for(*AT_REST, seconds=DEADLINE_SECONDS)
        if not (reply := self.speaker.reply()) or reply[0].at < released_at:
            raise BimacError(f"the reply to {exchange.transcript!r} did not begin after the release")
        exchange.timings_ms["wait"] = round((reply[0].at - released_at) * 1000)
        return exchange

    def drivers(self) -> list[psutil.Process]:
        return [psutil.Process(part.pid) for part in (self._camera, self._microphone, self.speaker)]
