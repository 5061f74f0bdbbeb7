"""Peripherals for the benchmark. As on a board, the camera, microphone and speaker each have a process."""

import math
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import pairwise, takewhile
from pathlib import Path

import numpy as np
import psutil

from bimac.daemon.cues import CONFIRM_CUE
from bimac.daemon.replay import DEADLINE_SECONDS, press
from bimac.hardware.button import FakeButton
from bimac.hardware.camera import IsolatedCamera, StillCamera
from bimac.hardware.light import FakeLight, Pattern
from bimac.hardware.microphone import CALL_SECONDS, FakeMicrophone, IsolatedMicrophone
from bimac.hardware.peripherals import Peripherals
from bimac.hardware.speaker import FakeSpeaker, IsolatedSpeaker
from bimac.media.audio import Audio


class HastySpeaker(IsolatedSpeaker):
    """Plays in no time, and works out the silences that a real one would have left."""

    def __init__(self) -> None:
        super().__init__(partial(FakeSpeaker, math.inf, keeps=False))
        self.arrivals: list[tuple[float, float]] = []
        """When each sound came, and how long it is."""

    def play(self, audio: Audio, stop: threading.Event) -> None:
        self.arrivals.append((time.monotonic(), audio.seconds))
        super().play(audio, stop)

    def longest_gap(self) -> float:
        """Each sound is made while the one before it plays."""
        reply = takewhile(lambda arrival: arrival[1] != CONFIRM_CUE.seconds, self.arrivals)
        return max([0, *(after - before - seconds for (before, seconds), (after, _) in pairwise(reply))])


class Rig:
    def __init__(self, folder: Path) -> None:
        self._view = folder / "view"
        self._button, self._light = FakeButton(), FakeLight()
        self._camera = IsolatedCamera(partial(StillCamera, self._view))
        self._microphone = IsolatedMicrophone(partial(FakeMicrophone, Audio(np.zeros(0, np.float32), 1)))
        self.speaker = HastySpeaker()
        self.peripherals = Peripherals(
            self._button, self._light, self._camera, self._microphone, self.speaker
        )

    @contextmanager
    def opened(self) -> Iterator[None]:
        with closing(self._camera), closing(self._microphone), closing(self.speaker):
            yield

    def press(self, photo: Path, speech: Audio) -> None:
        """Returns when the reply is over."""
        shutil.copyfile(photo, self._view)
        self._microphone.call("expect", speech, seconds=CALL_SECONDS)
        self.speaker.arrivals.clear()
        press(self._button, self._light, speech, confirm=True)
        self._light.wait_for(Pattern.READY, seconds=DEADLINE_SECONDS)

    def drivers(self) -> list[psutil.Process]:
        return [psutil.Process(part.pid) for part in (self._camera, self._microphone, self.speaker)]
