"""The microphone. It records only between `start` and `stop`."""

import time
from collections.abc import Callable
from typing import Protocol

import numpy as np

from bimac.errors import HardwareError
from bimac.hardware.isolation import Isolated
from bimac.hardware.sound_drivers import Pcm
from bimac.media.audio import MAX_SECONDS, Audio

CALL_SECONDS = 3.0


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

    def start(self) -> None:
        was_open = self.is_open
        try:
            self.call("start", MAX_SECONDS, seconds=CALL_SECONDS)
        except HardwareError:
            if not was_open:
                raise
            self.call(
                "start", MAX_SECONDS, seconds=CALL_SECONDS
            )  # It may have been replugged since the last press.

    def since(self, sample: int) -> Audio:
        return _as_audio(self.call("since", sample, seconds=CALL_SECONDS))

    def stop(self) -> Audio:
        return _as_audio(self.call("stop", seconds=CALL_SECONDS))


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
