"""The benchmark's sound drivers. They import what the real ones do, since that counts as our memory."""

import threading
import time

from bimac.hardware.sound_drivers import SAMPLE_BYTES, Pcm, size_of


class PlayedMicrophone:
    """Hears `speech` in real time from each `start`."""

    def __init__(self, speech: Pcm) -> None:
        self._speech, self._started = speech, 0.0

    def expect(self, speech: Pcm) -> None:
        self._speech = speech

    def start(self, most_seconds: float) -> None:
        self._started = time.monotonic()

    def since(self, sample: int) -> Pcm:
        end = size_of(time.monotonic() - self._started, self._speech.rate)
        return Pcm(self._speech.data[sample * SAMPLE_BYTES : end], self._speech.rate)

    def stop(self) -> Pcm:
        return self.since(0)


class MuteSpeaker:
    def wake(self) -> None:
        pass

    def play(self, sound: Pcm, stop: threading.Event) -> None:
        pass
