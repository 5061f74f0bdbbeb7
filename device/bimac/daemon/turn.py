"""Drives the runner for one press, by voice and button. It runs on the thread that owns the models."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.events import Ask, Confirm, Event, Finished, Say
from bimac.agent.exchange import Exchange
from bimac.agent.refusals import FAULT
from bimac.daemon.cues import CONFIRM_CUE, ERROR_CUE
from bimac.daemon.head_start import HeadStart
from bimac.daemon.machine import Command, Phase
from bimac.daemon.notices import NOTICES
from bimac.daemon.speech import SpeechQueue, Utterance
from bimac.errors import HardwareError, InputError
from bimac.hardware.microphone import Microphone
from bimac.language import Text
from bimac.media.audio import MAX_SECONDS, Audio
from bimac.models.runtime import Cancellation, CancelledError
from bimac.skills import with_role
from bimac.skills.skill import Role, failed
from bimac.step import Outcome, Result, Status

log = logging.getLogger(__name__)

TAP_TO_CONFIRM = Text("Tap to confirm.", "按一下确认。")
CANCELLED = Result(Outcome.CANCELLED, Text("Cancelled. I didn't do it.", "已取消，我没有做。"))
HELD_TOO_LONG = failed(
    f"I can only listen for {MAX_SECONDS} seconds. If you aren't holding the button, it is stuck.",
    f"我一次最多只能听{MAX_SECONDS}秒。如果你没有按着按钮，那就是它卡住了。",
)
TOO_MANY_WORDS = failed("That was too long for me.", "这段话太长了，我处理不了。")


@dataclass(frozen=True)
class Order:
    """What the button said, and when. `speech` is None if the microphone failed."""

    command: Command
    at: float
    speech: Audio | None = None


class Turn:
    def __init__(
        self,
        assistant: Assistant,
        speech: SpeechQueue,
        report: Callable[["Turn", Phase], None],
        photo: Future[Image.Image | None],
        microphone: Microphone | None,
        replaces_read_back: bool,
    ) -> None:
        self.exchange = Exchange(assistant.usual_language())
        self.is_request = False
        """False for a press that only stopped something."""
        self.cancellation = Cancellation()
        self._assistant, self._speech, self._report, self._photo = assistant, speech, report, photo
        self._replaces_read_back = replaces_read_back
        self._head_start = HeadStart(assistant, self.exchange, microphone)
        self._orders: queue.SimpleQueue[Order] = queue.SimpleQueue()
        self._silence = threading.Event()
        self._released_at = 0.0
        self._sounding: Future[None] | None = None
        self._begun = ""
        """The start of the next reply, which has been spoken ahead of it."""

    @property
    def is_reading_back(self) -> bool:
        return self.exchange.index_of(Status.READ_BACK) is not None

    def order(self, order: Order) -> None:
        if order.command is Command.CANCEL:
            self.cancellation.cancel()
            self._silence.set()
            self._photo.cancel()
        else:
            self.is_request = True
        self._released_at = self._released_at or order.at
        speech = order.speech if order.command is Command.SUBMIT else None
        self._head_start.release(speech, is_tap=order.command is Command.DESCRIBE)
        self._orders.put(order)

    def run(self) -> None:
        self._progress()
        try:
            self.exchange.begin_reply = self._begin_reply
            self._listen()
            # Only a model pass or the voice can be cut short, so a confirmed action always runs to its end.
            with (
                closing(self._assistant.run(self.exchange, TAP_TO_CONFIRM)) as events,
                self.cancellation.watch(),
            ):
                for event in events:
                    self._answer(event)
        except CancelledError:
            if self.is_request and not self.exchange.id:
                self._assistant.conversation.record(self.exchange)
        except Exception as error:
            # Without a voice the light is all that is left, so hold it long enough to be seen.
            log.error("cannot speak: %s", error, exc_info=not isinstance(error, HardwareError))
            self._enter(Phase.ERROR)
            with suppress(HardwareError):
                self._play([ERROR_CUE], must_be_heard=False).result()
            self._silence.wait(2)
        finally:
            self.exchange.begin_reply = None  # The exchange may be kept, and the turn need not be.

    def _listen(self) -> None:
        try:
            with self.cancellation.watch():
                try:
                    self._head_start.prepare()
                    if photo := self._capture():
                        self._head_start.look(photo)
                    self._head_start.listen()
                finally:
                    order = self._next_order()  # Even a fault is not spoken over the user.
                self._understand(order)
        except InputError:
            self.exchange.settled = TOO_MANY_WORDS
        except Exception:
            log.exception("the request failed")
            self.exchange.settled = FAULT

    def _capture(self) -> Image.Image | None:
        """Many requests need no photo, so they go ahead without one."""
        try:
            with self.exchange.timing("capture"):
                return self._photo.result()
        except Exception as error:
            self.cancellation.check()
            self.exchange.without_photo = Result(Outcome.FAILED, NOTICES["camera"])
            log.error("no photo: %s", error, exc_info=not isinstance(error, HardwareError))
            return None

    def _understand(self, order: Order) -> None:
        exchange, words = self.exchange, self._head_start.words()
        if order.command is Command.REFUSE:
            exchange.settled = HELD_TOO_LONG
        elif order.command is Command.SUBMIT and words is None:
            exchange.settled = Result(Outcome.FAILED, NOTICES["microphone"])
        else:
            self._assistant.understand(exchange, words)
            if self._replaces_read_back and {*exchange.skills} == {with_role(Role.FALLBACK).name}:
                exchange.settled = CANCELLED

    def _answer(self, event: Event) -> None:
        match event:
            case Say(words, outcome, must_be_heard):
                self._enter(
                    Phase.THINKING if not outcome else Phase.DONE if outcome.went_well else Phase.ERROR
                )
                self._say(words, must_be_heard)
            case Ask(words):
                self._enter(Phase.ERROR)
                self._say(words, must_be_heard=True)  # A question that is muted gets no answer.
            case Confirm():
                self._confirm(event)
            case Finished():
                self._let_it_sound()

    def _confirm(self, event: Confirm) -> None:
        """No bell rings meanwhile, so a tap can only be about the read-back."""
        self._speech.hold(self, True)
        try:
            self._say(event.words, must_be_heard=True)
            self._let_it_sound()
            self._play([CONFIRM_CUE], must_be_heard=True)
            self._let_it_sound()
            self._enter(Phase.CONFIRM)
            if self._next_order().command is Command.CONFIRM:
                event.accept()
        except HardwareError as error:
            log.error("the read-back was not heard: %s", error)
            event.refusal = FAULT
        finally:
            self._speech.hold(self, False)

    def _begin_reply(self, opening: Text) -> None:
        words = opening[self.exchange.language]
        with suppress(HardwareError):  # The reply itself will find that out.
            self._say(words, must_be_heard=False)
            self._begun = words

    def _say(self, words: str, must_be_heard: bool) -> None:
        """A reply that turns out to start otherwise than it was begun is said whole."""
        words, self._begun = words.removeprefix(self._begun).lstrip(), ""
        self._play(self._assistant.engine.voice.speak(words, self.exchange.language), must_be_heard)

    def _play(self, sounds: Iterable[Audio], must_be_heard: bool) -> Future[None]:
        self._sounding = self._speech.add(
            Utterance(iter(sounds), False, must_be_heard, self._silence, self._on_sound)
        )
        return self._sounding

    def _let_it_sound(self) -> None:
        if self._sounding:
            self._sounding.result()
        self.cancellation.check()

    def _on_sound(self) -> None:
        self._progress()
        self.exchange.timings_ms.setdefault("wait", round((time.monotonic() - self._released_at) * 1000))

    def _next_order(self) -> Order:
        """The machine's deadlines make sure that one comes."""
        order = self._orders.get()
        self._progress()
        if order.command is Command.CANCEL:
            raise CancelledError
        return order

    def _enter(self, phase: Phase) -> None:
        self._progress()
        self._report(self, phase)

    def _progress(self) -> None:
        """A slow Pi goes on ending passes, sentences and phases. A hung one does not."""
        self.cancellation.progressed_at = time.monotonic()
