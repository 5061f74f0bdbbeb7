"""Drives the runner for a phone. The work is done on the thread that owns the models, between presses."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.events import Confirm, Event
from bimac.agent.exchange import Exchange
from bimac.agent.refusals import DECLINED, FAULT, NOT_CONFIRMED
from bimac.errors import BimacError, BusyError, StoreError
from bimac.language import Language
from bimac.skills import with_role
from bimac.skills.skill import Role
from bimac.store.history import History

log = logging.getLogger(__name__)

CONFIRM_SECONDS = 120.0
GONE = -1


@dataclass(frozen=True)
class ReadBack:
    """A run that stands at its read-back. It holds no thread meanwhile."""

    exchange: Exchange
    events: Generator[Event, None, None]
    confirm: Confirm
    key: str = field(default_factory=secrets.token_urlsafe)
    """An answer names it, so that it can only be about the words that the phone showed."""
    at: float = field(default_factory=time.monotonic)


class Remote:
    def __init__(
        self,
        assistant: Callable[[], Assistant],
        models: Executor,
        on_exchange: Callable[[Exchange], None] = lambda exchange: None,
        silence: Callable[[], object] = lambda: None,
        make_room: Callable[[], None] = lambda: None,
    ) -> None:
        """`assistant` is called on the models' thread, so it may load them."""
        self._assistant, self._models, self._on_exchange = assistant, models, on_exchange
        self.silence = silence
        """Stops a bell."""
        self.make_room = make_room
        """Frees the models' idle memory, before work that takes tens of megabytes."""
        self._read_back: ReadBack | None = None
        self._work: Future[Exchange | None] | None = None
        self._starting = threading.Lock()

    @property
    def is_busy(self) -> bool:
        return self._work is not None and not self._work.done()

    @property
    def read_back(self) -> ReadBack | None:
        """The one that can be answered now."""
        waiting = self._read_back
        is_fresh = waiting is not None and time.monotonic() - waiting.at <= CONFIRM_SECONDS
        return waiting if waiting and is_fresh and self._is_among_newest(waiting.exchange, 1) else None

    def ask(self, words: str, photo: Image.Image | None, language: Language) -> Future[Exchange | None]:
        """With no words, it describes the photo in that language."""
        self.silence()
        return self._start(partial(self._ask, words, photo, language))

    def answer(self, key: str, agrees: bool) -> Future[Exchange | None]:
        """It gives None if that read-back is over."""
        return self._start(partial(self._answer, key, agrees))

    def lapse(self) -> None:
        """On the models' thread. The next request replaces a read-back, and may correct it."""
        waiting, self._read_back = self._read_back, None
        if waiting:
            if not self._is_among_newest(waiting.exchange, History.ROWS):
                waiting.exchange.id = GONE  # After a wipe or a restore, its id may be another request's.
            waiting.events.close()
            waiting.exchange.touched_at = waiting.at  # or an old one could be corrected as if it were new
            self._on_exchange(waiting.exchange)

    def _start(self, work: Callable[[], Exchange | None]) -> Future[Exchange | None]:
        with self._starting:
            if self.is_busy:
                raise BusyError("a request from a phone is still running")
            self._work = self._models.submit(work)
            self._work.add_done_callback(_log_failure)
            return self._work

    def _ask(self, words: str, photo: Image.Image | None, language: Language) -> Exchange:
        replaces_read_back = self.read_back is not None
        self.lapse()
        assistant, exchange = self._assistant(), Exchange(language)
        try:
            if photo:
                assistant.look(exchange, photo)
            assistant.understand(exchange, words or None)
            if replaces_read_back and {*exchange.skills} == {with_role(Role.FALLBACK).name}:
                exchange.settled = exchange.settled or NOT_CONFIRMED  # A typed "yes" is no tap.
        except Exception as error:
            log.error("the request failed: %s", error, exc_info=not isinstance(error, BimacError))
            exchange.settled = FAULT
        return self._drive(exchange, assistant.run(exchange))

    def _answer(self, key: str, agrees: bool) -> Exchange | None:
        if not (waiting := self.read_back) or waiting.key != key:
            return None
        self._read_back = None
        if agrees:
            waiting.confirm.accept()
        else:
            waiting.confirm.refusal = DECLINED
        return self._drive(waiting.exchange, waiting.events)

    def _drive(self, exchange: Exchange, events: Generator[Event, None, None]) -> Exchange:
        for event in events:
            if isinstance(event, Confirm):
                self._assistant().conversation.save(exchange)
                self._read_back = ReadBack(exchange, events, event)
                return exchange
        self._on_exchange(exchange)
        return exchange

    def _is_among_newest(self, exchange: Exchange, rows: int) -> bool:
        """It may have been deleted or wiped, or another process may have taken a request since."""
        with suppress(StoreError):  # Storage that fails must not keep a pump from stopping.
            newest = self._assistant().home.store.history.where("id >= ?", exchange.id, limit=rows)
            stored = [(row.id, row.reply) for row in newest]
            return not exchange.id or (exchange.id, exchange.reply_on_record) in stored
        return True


def _log_failure(work: Future[Exchange | None]) -> None:
    """The phone may have stopped waiting."""
    if error := work.exception():
        log.error(
            "a request from a phone failed: %s", error, exc_info=not isinstance(error, BimacError) and error
        )
