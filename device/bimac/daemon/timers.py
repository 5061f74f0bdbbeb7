"""Ringing the timers that are due."""

from collections.abc import Iterator

from bimac.daemon.cues import BELL
from bimac.daemon.speech import SpeechQueue
from bimac.language import Text
from bimac.media.audio import Audio
from bimac.models.voice import Voice
from bimac.parsing.dates import length
from bimac.store.pending import Countdown, Timers

RINGS = 3
LATE_SECONDS = 60


def ring_due(timers: Timers, voice: Voice, speech: SpeechQueue) -> None:
    """A timer is forgotten only once it has rung, so neither a crash nor a dead speaker loses one."""
    for timer in timers.current():
        if timer.left <= 0:
            speech.announce(_sounds(timer, voice)).result()
            timers.end(timer.id)


def _sounds(timer: Countdown, voice: Voice) -> Iterator[Audio]:
    span = length(timer.seconds)
    words = Text(f"Your timer for {span.en} is up.", f"{span.zh}的计时到了。")
    if timer.left < -LATE_SECONDS:
        words += Text("It ended a while ago, when I couldn't ring.", "它早就到了，但当时我没法响铃。")
    for _ in range(RINGS):
        yield BELL
        yield from voice.speak(words[timer.language], timer.language)
