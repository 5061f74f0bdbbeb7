"""The speaker."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import numpy as np

from bimac.errors import HardwareError
from bimac.hardware.isolation import Isolated
from bimac.hardware.portaudio import RATE
from bimac.hardware.sound_drivers import Pcm
from bimac.media.audio import Audio

GRACE_SECONDS = 5.0


class Speaker(Protocol):
    def probe(self) -> None: ...

    def wake(self) -> None:
        """A sound is coming, so get ready for it. This neither waits nor fails."""

    def play(self, audio: Audio, stop: threading.Event) -> None:
        """Return when the last sample has sounded, or soon after `stop` is set.

        A sound that runs on returns a little earlier, so that the next can join it.
        """


class IsolatedSpeaker(Isolated):
    def __init__(self, make_driver: Callable[[], object]) -> None:
        super().__init__("speaker", make_driver)

    def wake(self) -> None:
        """From a thread, since a sound that is being stopped may still hold the driver."""
        threading.Thread(target=self._wake, name="waking", daemon=True).start()

    def play(self, audio: Audio, stop: threading.Event) -> None:
        sound = Pcm(audio.resampled(RATE).samples.astype(np.float32).tobytes(), RATE, audio.runs_on)
        self.call("play", sound, seconds=audio.seconds + GRACE_SECONDS, stop=stop)

    def _wake(self) -> None:
        with self._busy, suppress(HardwareError):
            if self.is_open:
                self.call("wake", seconds=GRACE_SECONDS)


class FakeSpeaker:
    """Takes as long as a real one, and keeps what it was given."""

    def __init__(self, speed: float = 1) -> None:
        self.played: list[Audio] = []
        self._speed = speed

    def probe(self) -> None:
        pass

    def wake(self) -> None:
        pass

    def play(self, audio: Audio, stop: threading.Event) -> None:
        self.played.append(audio)
        stop.wait(audio.seconds / self._speed)
