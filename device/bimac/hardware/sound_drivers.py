"""The microphone's and the speaker's drivers. Their processes load no numpy, which would double each."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from bimac.errors import HardwareError
from bimac.hardware.portaudio import BUFFER_SECONDS, RATE, Card, portaudio

SAMPLE_BYTES = 4
SILENCE_SECONDS = 0.5  # with no block for this long, the card has gone
BLOCK_SECONDS = 0.04  # how soon an interruption is heard
WAKING_SECONDS = 0.25  # A speakerphone may drop this much of a new stream.
AWAKE_SECONDS = 20


class Pcm(NamedTuple):
    """Sound as it passes to and from a driver: mono, in 32-bit floats."""

    data: bytes
    rate: int = RATE
    runs_on: bool = False


def size_of(seconds: float, rate: int = RATE) -> int:
    """In bytes."""
    return round(seconds * rate) * SAMPLE_BYTES


class PortAudioMicrophone:
    """The stream is made ahead of time and left stopped, so that starting it loses no syllable."""

    def __init__(self, card: Card) -> None:
        self._heard, self._most, self._heard_at = bytearray(), 0, 0.0
        with portaudio("microphone") as sounddevice:
            self._stream = sounddevice.RawInputStream(
                RATE,
                device=card.prepare(sounddevice.query_devices(), "input"),
                channels=1,
                dtype="float32",
                latency=BUFFER_SECONDS,
                callback=self._keep,
            )

    def start(self, most_seconds: float) -> None:
        self._heard, self._most = bytearray(), size_of(most_seconds)
        with portaudio("microphone"):
            self._stream.start()
        self._heard_at = time.monotonic()

    def since(self, sample: int) -> Pcm:
        return Pcm(bytes(self._heard[sample * SAMPLE_BYTES :]))

    def stop(self) -> Pcm:
        if not self._stream.active or time.monotonic() - self._heard_at > SILENCE_SECONDS:
            raise HardwareError("the microphone went away during the recording")
        with portaudio("microphone"):
            self._stream.abort()
        return self.since(0)

    def _keep(self, block: Any, frames: int, timing: object, status: object) -> None:
        self._heard += block[: self._most - len(self._heard)]
        self._heard_at = time.monotonic()


class PortAudioSpeaker:
    """A stream starts with silence, and stays open on silence for a while, so no sound loses its start."""

    def __init__(self, card: Card) -> None:
        with portaudio("speaker") as sounddevice:
            device = card.prepare(sounddevice.query_devices(), "output")
            self._format = {"samplerate": RATE, "device": device, "channels": 1, "dtype": "float32"}
            sounddevice.check_output_settings(**self._format)
        self._writer = ThreadPoolExecutor(1, "speaker")  # It alone touches the stream.
        self._stream: Any = None
        self._written = 0
        self._end_silence = threading.Event()

    def wake(self, after_seconds: float = 0) -> None:
        self._end_silence.set()
        self._end_silence = threading.Event()
        self._writer.submit(self._stay_awake, self._end_silence, after_seconds)

    def play(self, sound: Pcm, stop: threading.Event) -> None:
        """It must be at the card's rate."""
        self._end_silence.set()
        self._writer.submit(self._sound, sound, stop).result()
        self.wake(BUFFER_SECONDS / 2 if sound.runs_on else 0)

    def _sound(self, sound: Pcm, stop: threading.Event) -> None:
        with portaudio("speaker"):
            # Once a buffer of silence has followed it, the last sample has sounded.
            after = size_of(self._open().latency) * (not sound.runs_on)
            before = max(0, size_of(WAKING_SECONDS) - self._written)
            self._write(bytes(before) + sound.data + bytes(after), stop)
            if stop.is_set():
                self._stream.abort()
                self._stream.start()

    def _stay_awake(self, end: threading.Event, after_seconds: float) -> None:
        """If the card goes meanwhile, the next sound opens it again, or says why it cannot."""
        end.wait(after_seconds)
        with suppress(HardwareError), portaudio("speaker"):
            self._write(bytes(size_of(AWAKE_SECONDS)), end)
            if end.is_set():
                return
        stream, self._stream = self._stream, None
        if stream:
            stream.close()

    def _open(self) -> Any:
        if not self._stream:
            with portaudio("speaker") as sounddevice:
                self._stream = sounddevice.RawOutputStream(**self._format, latency=BUFFER_SECONDS)
                self._stream.start()
            self._written = 0
        return self._stream

    def _write(self, data: bytes, stop: threading.Event) -> None:
        for start in range(0, len(data), size := size_of(BLOCK_SECONDS)):
            if stop.is_set():
                return
            self._open().write(block := data[start : start + size])
            self._written += len(block)
