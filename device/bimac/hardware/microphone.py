"""The microphone. It records only between `start` and `stop`."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import numpy as np

from bimac.errors import HardwareError
from bimac.hardware.isolation import Isolated
from bimac.hardware.portaudio import cards_changed_at
from bimac.hardware.sound_drivers import Pcm
from bimac.media.audio import MAX_SECONDS, Audio

CALL_SECONDS = 3.0
PROMPT_SECONDS = 0.25


class Microphone(Protocol):
    def probe(self) -> None: ...

    def start(self) -> None: ...

    def since(self, sample: int) -> Audio:
        """The recording so far, from that sample on."""

    def stop(self) -> Audio:
        """All that was heard since `start`. Half a request could mean something else, so that is an error."""


class IsolatedMicrophone(Isolated):
    def __init__(self, make_driver: Callable[[], object]) -> None:
        super().__init__("microphone", make_driver)
        self._is_recording = False
        self._cards_changed_at = cards_changed_at()
        self._start_took = 0.0

    def probe(self) -> None:
        """A stream does not outlive its card, so a new one is made whenever a card has come or gone."""
        with self._busy:
            if not self._is_recording and (changed_at := cards_changed_at()) != self._cards_changed_at:
                self._cards_changed_at = changed_at
                self.close()
            super().probe()

    def start(self) -> None:
        """PortAudio hangs on a stream that has lost its card, so an old one gets only a short try."""
        with self._busy:
            if self.is_open:
                with suppress(HardwareError):
                    return self._start(min(PROMPT_SECONDS + 2 * self._start_took, CALL_SECONDS))
            return self._start(CALL_SECONDS)

    def since(self, sample: int) -> Audio:
        return _as_audio(self.call("since", sample, seconds=CALL_SECONDS))

    def stop(self) -> Audio:
        try:
            return _as_audio(self.call("stop", seconds=CALL_SECONDS))
        finally:
            self._is_recording = False

    def _start(self, seconds: float) -> None:
        self.probe()
        began = time.monotonic()
        self.call("start", MAX_SECONDS, seconds=seconds)
        self._is_recording, self._start_took = True, time.monotonic() - began


def _as_audio(sound: Pcm) -> Audio:
    return Audio(np.frombuffer(sound.data, np.float32), sound.rate)


class FakeMicrophone:
    """Hears `speech` in real time from each `start`."""

    def __init__(self, speech: Audio) -> None:
        self.speech = speech
        self._started = 0.0

    def probe(self) -> None:
        pass

    def start(self) -> None:
        self._started = time.monotonic()

    def since(self, sample: int) -> Audio:
        return Audio(self.speech.first(time.monotonic() - self._started).samples[sample:], self.speech.rate)

    def stop(self) -> Audio:
        return self.since(0)
