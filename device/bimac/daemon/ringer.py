"""What the daemon says unasked, whatever else it is doing: timers, and notices about itself."""

import threading
from collections.abc import Iterable, Iterator

from bimac.daemon.cues import BELL
from bimac.daemon.mouth import Mouth
from bimac.language import Language, Text
from bimac.media.audio import Audio
from bimac.models.voice import Voice
from bimac.parsing.dates import length
from bimac.store.timers import Timer, Timers

RINGS = 3
LATE_SECONDS = 60


class Ringer:
    def __init__(self, timers: Timers, voice: Voice, mouth: Mouth) -> None:
        self._timers, self._voice, self._mouth = timers, voice, mouth
        self._ringing: threading.Event | None = None

    def ring_due(self) -> None:
        """A timer is forgotten only once it has rung, so neither a crash nor a dead speaker loses one."""
        for timer in self._timers.where()[::-1]:
            if timer.left <= 0:
                self._ring(self._sounds(timer))
                self._timers.delete(timer.id)

    def announce(self, words: Text, languages: Iterable[Language]) -> None:
        self._ring(sound for language in languages for sound in self._voice.speak(words[language], language))

    def silence(self) -> bool:
        """Whether there was a bell to stop."""
        if stop := self._ringing:
            stop.set()
        return stop is not None

    def _ring(self, sounds: Iterable[Audio]) -> None:
        stop = threading.Event()

        def begin() -> None:
            self._ringing = stop

        try:
            self._mouth.play(sounds, stop, must_be_heard=True, on_sound=begin)
        finally:
            self._ringing = None

    def _sounds(self, timer: Timer) -> Iterator[Audio]:
        span = length(timer.seconds)
        words = Text(f"Your timer for {span.en} is up.", f"{span.zh}的计时到了。")
        if timer.left < -LATE_SECONDS:
            words += Text("It ended a while ago, when I couldn't ring.", "它早就到了，但当时我没法响铃。")
        for _ in range(RINGS):
            yield BELL
            yield from self._voice.speak(words[timer.language], timer.language)
