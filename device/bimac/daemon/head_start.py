"""The work that is done while the button is down, and how it gives way at the release."""

from contextlib import suppress

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.media.audio import Audio
from bimac.models.transcript import Transcript
from bimac.parsing.words import MAX_CHARACTERS


class LookedEnoughError(Exception):
    pass


class HeadStart:
    def __init__(self, assistant: Assistant, exchange: Exchange) -> None:
        self._assistant, self._exchange = assistant, exchange
        self._is_released = False
        self._names: tuple[str, ...] = ()
        self._request: Audio | Transcript | None = None
        """The speech from the release on, and its words once they have been heard."""

    def release(self, speech: Audio | None) -> None:
        """Called from the loop's thread. Only the first release brings the request."""
        if not self._is_released:
            self._request, self._is_released = speech, True

    def prepare(self) -> None:
        self._assistant.interpreter.learn_skills()
        self._names = self._assistant.home.names()

    def look(self, photo: Image.Image) -> None:
        with suppress(LookedEnoughError):
            self._assistant.look(self._exchange, photo, self._let_hearing_in)
            scene = self._exchange.scene
            assert scene
            self._assistant.interpreter.planner.decider.anticipate(scene.sight, self._stop_at_release)
            self._stop_at_release()
            _ = scene.codes  # It is cached, for a note that must know if it may keep the photo.
            self._stop_at_release()
            if scene.has_print:
                scene.reading.finish(self._stop_at_release)

    def words(self) -> Transcript | None:
        """None if there is no recording."""
        if isinstance(self._request, Audio):
            self._request = self._assistant.hear(self._exchange, self._request, self._names)
        return self._request

    def _let_hearing_in(self) -> None:
        """On a slow board the glance outlasts the speech, and a timer should not have to wait for it."""
        heard = self.words() if isinstance(self._request, Audio) else None
        if (
            heard
            and 0 < len(heard.text) <= MAX_CHARACTERS
            and self._assistant.interpreter.needs_no_photo(self._exchange, heard.text)
        ):
            raise LookedEnoughError

    def _stop_at_release(self) -> None:
        if self._is_released:
            raise LookedEnoughError
