"""The work on the photo that is done while the button is down, and how it gives way at the release."""

from contextlib import suppress

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.media.audio import Audio


class LookedEnoughError(Exception):
    pass


class HeadStart:
    def __init__(self, assistant: Assistant, exchange: Exchange) -> None:
        self._assistant = assistant
        self._exchange = exchange
        self._is_released = False
        self.request: Audio | str | None = None
        """The speech from the release on, and its words once they have been heard."""

    def release(self, speech: Audio | None) -> None:
        """Called from the loop's thread. Only the first release brings the request."""
        if not self._is_released:
            self.request, self._is_released = speech, True

    def look(self, photo: Image.Image) -> None:
        self._assistant.learn_skills()
        with suppress(LookedEnoughError):
            self._assistant.look(self._exchange, photo, self._let_hearing_in)
            assert self._exchange.scene
            self._assistant.engine.decider.anticipate(self._exchange.scene.sight, self._stop_at_release)

    def _let_hearing_in(self) -> None:
        """On a slow board the glance outlasts the speech, and a timer should not have to wait for it."""
        if isinstance(self.request, Audio):
            words = self.request = self._assistant.hear(self._exchange, self.request)
            if self._assistant.needs_no_photo(words):
                raise LookedEnoughError

    def _stop_at_release(self) -> None:
        if self._is_released:
            raise LookedEnoughError
