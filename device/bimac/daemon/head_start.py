"""The work that is done while the button is down, and how it gives way at the release. None of it acts."""

import threading
from contextlib import suppress

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.daemon.early_hearing import EarlyHearing
from bimac.errors import InputError
from bimac.hardware.microphone import Microphone
from bimac.media.audio import Audio
from bimac.media.pauses import FRAME_SECONDS
from bimac.models.transcript import Transcript
from bimac.parsing.words import MAX_CHARACTERS, checked_text
from bimac.skills.answer import heading


class LookedEnoughError(Exception):
    pass


class HeadStart:
    def __init__(self, assistant: Assistant, exchange: Exchange, microphone: Microphone | None) -> None:
        self._assistant, self._exchange = assistant, exchange
        self._hearing = EarlyHearing(microphone, self._hear, self._think)
        self._released = threading.Event()
        self._names: tuple[str, ...] = ()
        self._is_tap, self._unsaid_name = False, ""
        self._request: Audio | Transcript | None = None
        """The speech from the release on, and its words once they have been heard."""

    def release(self, speech: Audio | None, is_tap: bool) -> None:
        """Called from the loop's thread. Only the first release brings the request."""
        if not self._released.is_set():
            self._request, self._is_tap = speech, is_tap
            self._hearing.release(speech)
            self._released.set()

    def prepare(self) -> None:
        self._assistant.interpreter.learn_skills()
        self._names = self._assistant.home.names()
        self._assistant.engine.transcriber.prepare(self._names)

    def look(self, photo: Image.Image) -> None:
        with suppress(LookedEnoughError):
            self._assistant.look(self._exchange, photo, self._between_passes, self._note_name)
            scene = self._exchange.scene
            assert scene
            self._give_way()
            self._assistant.interpreter.planner.decider.anticipate(scene.sight, self._give_way)
            self._give_way()
            _ = scene.codes  # It is cached, for a note that must know if it may keep the photo.
            self._give_way()
            if scene.has_print:
                scene.reading.finish(self._give_way)

    def listen(self) -> None:
        """Until the release."""
        while not self._released.wait(FRAME_SECONDS / 2):
            self._hearing.keep_up(makes_drafts=True)

    def words(self) -> Transcript | None:
        """None if there is no recording."""
        if isinstance(self._request, Audio):
            with self._exchange.timing("hear"):
                self._request = self._hearing.words(self._request)
        return self._request

    def _hear(self, speech: Audio, draft: Transcript) -> Transcript:
        # The exchange's timings are of the wait, so what is heard early is timed in another.
        return self._assistant.hear(Exchange(self._exchange.language), speech, self._names, draft)

    def _think(self, heard: Transcript) -> None:
        """The planner keeps its last plan."""
        with suppress(InputError):
            self._assistant.interpreter.planner.plan(checked_text(heard.text), self._exchange.sight)

    def _note_name(self, name: str) -> None:
        self._unsaid_name = name

    def _between_passes(self) -> None:
        """A tap hears the photo's name while the caption is still being made."""
        if self._is_tap and self._unsaid_name and (begin_reply := self._exchange.begin_reply):
            name, self._unsaid_name = self._unsaid_name, ""
            begin_reply(heading(name, self._exchange.language, self._assistant.engine.lexicon))
        self._let_hearing_in()

    def _let_hearing_in(self) -> None:
        """On a slow board the glance outlasts the speech, and a timer should not have to wait for it."""
        heard = self.words() if isinstance(self._request, Audio) else None
        if (
            heard
            and 0 < len(heard.text) <= MAX_CHARACTERS
            and self._assistant.interpreter.needs_no_photo(self._exchange, heard.text)
        ):
            raise LookedEnoughError

    def _give_way(self) -> None:
        """The words come before whatever they may never ask for."""
        self._hearing.keep_up()
        if self._released.is_set():
            raise LookedEnoughError
