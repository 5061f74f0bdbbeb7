"""The one way to the speaker. Sounds take turns, a sentence at a time, so a timer can get a word in."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from bimac.errors import StoreError
from bimac.hardware.speaker import Speaker
from bimac.media.audio import Audio
from bimac.store.volume import Level, Volume

Value = TypeVar("Value")

AUDIBLE_PERCENT = 40


class Mouth:
    def __init__(self, speaker: Speaker, volume: Volume) -> None:
        self._speaker = speaker
        self._volume = volume
        self._thread = ThreadPoolExecutor(1, "playback")

    def play(
        self,
        sounds: Iterable[Audio],
        stop: threading.Event,
        *,
        must_be_heard: bool = False,
        on_sound: Callable[[], None] = lambda: None,
    ) -> None:
        """Each sound plays on another thread while the next is made."""
        gain = self._gain(must_be_heard)

        def play_one(sound: Audio) -> None:
            if not stop.is_set():
                on_sound()
                self._speaker.play(sound.scaled(gain), stop)

        playing: Future[None] | None = None
        for sound in sounds:
            if playing:
                playing.result()
            if stop.is_set():
                return
            playing = self._thread.submit(play_one, sound)
        if playing:
            playing.result()

    def cue(self, sound: Audio, stop: threading.Event, then: Callable[[], Value]) -> Value:
        """Play a cue and keep everything else quiet during `then`: a tap to stop a bell must not confirm."""

        def hold_the_floor() -> Value:
            self._speaker.play(sound.scaled(self._gain(must_be_heard=True)), stop)
            return then()

        return self._thread.submit(hold_the_floor).result()

    def close(self) -> None:
        self._thread.shutdown()

    def _gain(self, must_be_heard: bool) -> float:
        try:
            level = self._volume.get()
        except StoreError:
            level = Level()  # It must still be able to say that its storage has failed.
        percent = max(0 if level.muted else level.percent, AUDIBLE_PERCENT if must_be_heard else 0)
        return (percent / 100) ** 2  # The ear hears ratios.
