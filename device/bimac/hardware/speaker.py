"""The speaker."""

import threading
from collections.abc import Callable
from typing import Protocol

import numpy as np

from bimac.hardware.isolation import Isolated
from bimac.hardware.portaudio import BUFFER_SECONDS, RATE, Card, portaudio
from bimac.media.audio import Audio

BLOCK = RATE // 25  # how soon an interruption is heard
GRACE_SECONDS = 5.0


class Speaker(Protocol):
    def probe(self) -> None: ...

    def play(self, audio: Audio, stop: threading.Event) -> None:
        """Return when the last sample has sounded, or soon after `stop` is set."""


class PortAudioSpeaker:
    def __init__(self, card: Card) -> None:
        with portaudio("speaker") as sounddevice:
            device = card.prepare(sounddevice.query_devices(), "output")
            self._format = {"samplerate": RATE, "device": device, "channels": 1, "dtype": "float32"}
            sounddevice.check_output_settings(**self._format)

    def play(self, audio: Audio, stop: threading.Event) -> None:
        with (
            portaudio("speaker") as sounddevice,
            sounddevice.OutputStream(**self._format, latency=BUFFER_SECONDS) as stream,
        ):
            # On ALSA, PortAudio drops whatever is still buffered at the end, so that must be silence.
            samples = np.pad(audio.resampled(RATE).samples, (0, round(stream.latency * RATE) + BLOCK))
            for start in range(0, len(samples), BLOCK):
                if stop.is_set():
                    stream.abort()
                    return
                stream.write(samples[start : start + BLOCK])


class IsolatedSpeaker(Isolated):
    def __init__(self, make_driver: Callable[[], object]) -> None:
        super().__init__("speaker", make_driver)

    def play(self, audio: Audio, stop: threading.Event) -> None:
        self.call("play", audio, seconds=audio.seconds + GRACE_SECONDS, stop=stop)


class FakeSpeaker:
    """Takes as long as a real one, and keeps what it was given."""

    def __init__(self, speed: float = 1, keeps: bool = True) -> None:
        self.played: list[Audio] = []
        self._speed, self._keeps = speed, keeps

    def probe(self) -> None:
        pass

    def play(self, audio: Audio, stop: threading.Event) -> None:
        if self._keeps:
            self.played.append(audio)
        stop.wait(audio.seconds / self._speed)
