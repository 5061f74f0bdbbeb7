"""Hearing while the button is down, so that little or nothing is left for the release."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from bimac.errors import HardwareError
from bimac.hardware.microphone import Microphone
from bimac.media.audio import Audio
from bimac.media.pauses import ending
from bimac.models.runtime import Cancellation, CancelledError
from bimac.models.transcript import NO_WORDS, Transcript

# Between lulls, a draft is made once the recording has grown by this much, and by this share.
DRAFT_SECONDS, DRAFT_SHARE = 0.4, 0.2


class EarlyHearing:
    def __init__(
        self,
        microphone: Microphone | None,
        hear: Callable[[Audio, Transcript], Transcript],
        think: Callable[[Transcript], None],
    ) -> None:
        """`hear` takes an earlier transcript as its draft. `think` gets the words at each lull."""
        self._microphone, self._hear, self._think = microphone, hear, think
        self._recorded = self._heard = self._in_hand = Audio(np.zeros(0, np.float32), 1)
        self._words = NO_WORDS
        self._cancellation = Cancellation()
        self._ending = lru_cache(1)(ending)  # The whole recording's is needed up to three times.

    def keep_up(self, makes_drafts: bool = False) -> None:
        """Hear the recording so far, if the speaker has just stopped."""
        if not self._record():
            return
        heard, recorded = len(self._heard.samples), len(self._recorded.samples)
        lull, pause = ending(self._recorded)
        growth = self._recorded.seconds - self._heard.seconds
        is_draft_due = makes_drafts and growth >= max(DRAFT_SECONDS, DRAFT_SHARE * self._heard.seconds)
        if heard < lull <= recorded or heard < pause <= recorded or is_draft_due:
            self._in_hand = self._recorded
            with suppress(CancelledError), self._cancellation.watch():
                self._words, self._heard = self._hear(self._in_hand, self._words), self._in_hand
            if self._record() and ending(self._recorded).lull <= len(self._heard.samples):
                self._think(self._words)

    def release(self, speech: Audio | None) -> None:
        """Called from the loop's thread. Hearing that will be of no use stops in mid-pass."""
        self._microphone = None
        if not speech or self._holds_all(self._heard, speech) or not self._holds_all(self._in_hand, speech):
            self._cancellation.cancel()

    def words(self, speech: Audio) -> Transcript:
        return self._words if self._holds_all(self._heard, speech) else self._hear(speech, self._words)

    def _record(self) -> bool:
        if not (microphone := self._microphone):
            return False
        try:
            more = microphone.since(len(self._recorded.samples))
        except HardwareError:
            self._microphone = None  # The release will find it out, and say so.
            return False
        self._recorded = replace(more, samples=np.concatenate([self._recorded.samples, more.samples]))
        return True

    def _holds_all(self, start: Audio, whole: Audio) -> bool:
        """Whether `whole` begins with `start`, and has only quiet after it."""
        count = len(start.samples)
        if not count or not np.array_equal(start.samples, whole.samples[:count]):
            return False
        return count >= min(self._ending(whole).pause, len(whole.samples))
