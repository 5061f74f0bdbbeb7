"""One request, from the press to the end of the reply. It runs on the thread that owns the models."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.agent.refusals import NO_PHOTO, NOT_CONFIRMED
from bimac.daemon.cues import CONFIRM_CUE, ERROR_CUE
from bimac.daemon.head_start import HeadStart
from bimac.daemon.machine import Command, Phase
from bimac.daemon.mouth import Mouth
from bimac.daemon.notices import NOTICES
from bimac.errors import HardwareError, InputError
from bimac.language import Language, Text
from bimac.media.audio import MAX_SECONDS, Audio
from bimac.models.runtime import Cancellation, CancelledError
from bimac.skills.skill import Outcome, Proposal, Result

log = logging.getLogger(__name__)

TAP_TO_CONFIRM = Text("Tap to confirm.", "按一下确认。")
CANCELLED = Result(Outcome.CANCELLED, Text("Cancelled. I didn't do it.", "已取消，我没有做。"))
HELD_TOO_LONG = Result(
    Outcome.FAILED,
    Text(f"I can only listen for {MAX_SECONDS} seconds.", f"我一次最多只能听{MAX_SECONDS}秒。")
    + Text("If you aren't holding the button, it is stuck.", "如果你没有按着按钮，那就是它卡住了。"),
)
TOO_MANY_WORDS = Result(Outcome.FAILED, Text("That was too long for me.", "这段话太长了，我处理不了。"))
NO_MICROPHONE = Result(Outcome.FAILED, NOTICES["microphone"])
NO_CAMERA = Result(Outcome.FAILED, NOTICES["camera"])
FAULT = Text("Something went wrong. The log has the details.", "出错了，详情请看日志。")


@dataclass(frozen=True)
class Order:
    """What the button said, and when. `speech` is None if the microphone failed."""

    command: Command
    at: float
    speech: Audio | None = None


@dataclass(frozen=True)
class Stage:
    """What every turn shares."""

    assistant: Assistant
    mouth: Mouth
    report: Callable[["Turn", Phase], None]
    on_exchange: Callable[[Exchange], None]


class Turn:
    def __init__(
        self, stage: Stage, language: Language, photo: Future[Image.Image | None], replaces_read_back: bool
    ) -> None:
        self.exchange = Exchange(language)
        self.unconfirmed = False
        """A read-back has begun, and has had no answer."""
        self._is_request = False
        """False for a press that only stopped something."""
        self._stage = stage
        self._photo = photo
        self._head_start = HeadStart(stage.assistant, self.exchange)
        self._camera_failed = False
        self._replaces_read_back = replaces_read_back
        self._orders: queue.SimpleQueue[Order] = queue.SimpleQueue()
        self._cancellation = Cancellation()
        self._silence = threading.Event()
        self._released_at = 0.0

    @property
    def progressed_at(self) -> float:
        """When a model pass, a sentence or a phase last ended. A slow Pi has these; a hung one has not."""
        return self._cancellation.progressed_at

    def order(self, order: Order) -> None:
        if order.command is Command.CANCEL:
            self._cancellation.cancel()
            self._silence.set()
            self._photo.cancel()
        else:
            self._is_request = True
            self._head_start.release(order.speech if order.command is Command.SUBMIT else None)
        self._orders.put(order)

    def run(self) -> None:
        self._progress()
        try:
            result = self._work(self._listen)
            while self._reply(result):
                result = self._work(lambda: self._stage.assistant.act(self.exchange))
            self._stage.assistant.tell_bad_news(self.exchange, lambda: self._speak(must_be_heard=True))
        except CancelledError:
            pass
        except Exception as error:
            # Without a voice the light is all that is left, so hold it long enough to be seen.
            log.error("cannot speak: %s", error, exc_info=not isinstance(error, HardwareError))
            if self.unconfirmed:
                self.exchange.result = Result(Outcome.FAILED, FAULT)
            self._report(Phase.ERROR)
            with suppress(HardwareError):
                self._stage.mouth.play([ERROR_CUE], self._silence)
            self._silence.wait(2)
        finally:
            self.unconfirmed = False
            if self._is_request:
                self._stage.on_exchange(self.exchange)
            self._report(Phase.READY)

    def _listen(self) -> Result | Proposal:
        try:
            if photo := self._capture():
                self._head_start.look(photo)
        finally:
            order = self._next_order()  # Even a fault is not spoken over the user.
            self._released_at = order.at
        return self._understand(order) or self._stage.assistant.act(self.exchange)

    def _work(self, take_step: Callable[[], Result | Proposal]) -> Result:
        try:
            with self._cancellation.watch():
                step = take_step()
        except InputError:
            return TOO_MANY_WORDS
        except CancelledError:
            raise
        except Exception:
            log.exception("the request failed")
            return Result(Outcome.FAILED, FAULT)
        if step is NO_PHOTO and self._camera_failed:
            return NO_CAMERA
        return self._act_if_confirmed(step) if isinstance(step, Proposal) else step

    def _capture(self) -> Image.Image | None:
        """Many requests need no photo, so they go ahead without one."""
        try:
            with self._cancellation.watch(), self.exchange.timing("capture"):
                return self._photo.result()
        except CancelledError:
            raise
        except Exception as error:
            self._camera_failed = True
            log.error("no photo: %s", error, exc_info=not isinstance(error, HardwareError))
            return None

    def _understand(self, order: Order) -> Result | None:
        if order.command is Command.REFUSE:
            return HELD_TOO_LONG
        if order.command is Command.DESCRIBE:
            self._stage.assistant.describe(self.exchange)
            return None
        if self._head_start.request is None:
            return NO_MICROPHONE
        self._stage.assistant.understand(self.exchange, self._head_start.request)
        asks_nothing = all(call.skill.name == "none" for call in self.exchange.plan.calls)
        return CANCELLED if self._replaces_read_back and asks_nothing else None

    def _act_if_confirmed(self, proposal: Proposal) -> Result:
        def verdict() -> Command:
            self._report(Phase.CONFIRM)
            return self._next_order().command

        self.unconfirmed = True
        self.exchange.say(proposal.read_back + TAP_TO_CONFIRM)
        self._speak(must_be_heard=True)
        command = self._stage.mouth.cue(CONFIRM_CUE, self._silence, then=verdict)
        self.unconfirmed = False
        if command is not Command.CONFIRM:
            return NOT_CONFIRMED
        # No cancellation is watched here: a later press stops the voice, never a confirmed action.
        try:
            return self._stage.assistant.carry_out(self.exchange, proposal)
        except Exception:
            log.exception("a confirmed action failed")
            return Result(Outcome.UNKNOWN, FAULT)

    def _reply(self, result: Result) -> bool:
        """Returns whether another step follows."""
        goes_on = self._stage.assistant.conclude(self.exchange, result)
        self._report(Phase.THINKING if goes_on else Phase.DONE if result.went_well else Phase.ERROR)
        self._speak(must_be_heard=self.exchange.awaits)  # A question that is muted gets no answer.
        return goes_on

    def _speak(self, must_be_heard: bool = False) -> None:
        """Say the latest thing in the exchange."""
        sounds = self._stage.assistant.engine.voice.speak(self.exchange.replies[-1], self.exchange.language)
        self._stage.mouth.play(sounds, self._silence, must_be_heard=must_be_heard, on_sound=self._on_sound)
        if self._silence.is_set():
            raise CancelledError

    def _on_sound(self) -> None:
        self._progress()
        self.exchange.timings_ms.setdefault("wait", round((self.progressed_at - self._released_at) * 1000))

    def _next_order(self) -> Order:
        """The machine's deadlines make sure that one comes."""
        order = self._orders.get()
        self._progress()
        if order.command is Command.CANCEL:
            raise CancelledError
        return order

    def _report(self, phase: Phase) -> None:
        self._progress()
        self._stage.report(self, phase)

    def _progress(self) -> None:
        self._cancellation.progressed_at = time.monotonic()
