"""Keeps the watch: a frame at a time, on the thread that owns the models, whenever no press needs it."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.events import Ask, Say
from bimac.agent.exchange import Exchange
from bimac.agent.look_again import holds
from bimac.agent.refusals import BAD_STORE, FAULT
from bimac.errors import HardwareError, StoreError
from bimac.language import Language, Text
from bimac.models.runtime import Cancellation, CancelledError
from bimac.models.scene import see, see_again
from bimac.skills.skill import done
from bimac.step import Outcome, Result
from bimac.store import clock
from bimac.store.pending import Watch

log = logging.getLogger(__name__)

FRAME_SECONDS = 2.0
AGREEING_FRAMES = 2
MOST_FAULTS = 3
# A picture has changed when this share of its 32 by 32 cells has moved by this much, of 255.
CELLS, CHANGED_SHARE, CHANGED_LEVEL = 32, 0.005, 12

RESTARTED = Text("I was restarted.", "我重启过了。")
NOT_SEEN = Text("I didn't see it.", "一直没有看到。")


class Watcher:
    def __init__(
        self,
        assistant: Assistant,
        announce: Callable[[str, Language], object],
        on_exchange: Callable[[Exchange], None],
        resumes: bool,
    ) -> None:
        self._assistant, self._announce, self._on_exchange = assistant, announce, on_exchange
        self._watches = assistant.home.store.watches
        self.watch: Watch | None = None
        self._others = self._kept = 0
        """The ids of a watch that is another daemon's, and of the one that the counts below are for."""
        self._judged: NDArray[np.int16] | None = None
        self._verdict: bool | None = None
        self._agreeing = self._faults = 0
        self.refresh()
        self._inherited = self.watch.id if self.watch else 0
        if not resumes:
            self._others, self.watch = self._inherited, None

    def refresh(self) -> None:
        """The store has the last word, so a wipe or another process can end or change the watch."""
        with suppress(StoreError):
            self.watch = next((each for each in self._watches.current() if each.id != self._others), None)

    def work(self, cancellation: Cancellation) -> None:
        try:
            self.refresh()
            if self.watch:
                self._keep(self.watch, cancellation)
        except CancelledError:
            pass
        except Exception:
            log.exception("the watch failed")
        self.refresh()

    def _keep(self, watch: Watch, cancellation: Cancellation) -> None:
        condition = watch.condition
        stopped = Text(f"I've stopped watching for this: {condition}.", f"我不再盯着了：{condition}。")
        # After a reboot, neither the time that is left nor the camera's aim can be trusted.
        if (is_rebooted := watch.boot != clock.boot_id()) or watch.left <= 0:
            why = RESTARTED if is_rebooted else NOT_SEEN
            return self._end(watch, Result(Outcome.FAILED, stopped + why))
        if watch.id != self._kept:
            self._kept, self._judged, self._agreeing, self._faults = watch.id, None, 0, 0
            if watch.id == self._inherited:
                still = Text(f"I'm still watching for this: {condition}.", f"我还在盯着看：{condition}。")
                self._announce(still[watch.language], watch.language)
        try:
            with cancellation.watch():
                frame = self._judge(watch)
        except Exception as error:
            log.error("the watch missed a frame: %s", error, exc_info=not isinstance(error, HardwareError))
            self._agreeing, self._faults = 0, self._faults + 1
            if self._faults == MOST_FAULTS:
                self._end(watch, Result(Outcome.FAILED, stopped + FAULT.reply))
            return None
        if self._agreeing >= AGREEING_FRAMES and not cancellation.cancelled:
            self._end(watch, done(f"I see it now: {condition}.", f"我看到了：{condition}。"), frame)
        return None

    def _judge(self, watch: Watch) -> Image.Image:
        """A frame like the last that was judged would get the same answer, so it is not asked again."""
        if not ((camera := self._assistant.interpreter.camera) and (frame := camera())):
            raise HardwareError("there is no camera")
        cells = np.asarray(frame.convert("L").resize((CELLS, CELLS), Image.Resampling.BOX), np.int16)
        if self._judged is None or (np.abs(cells - self._judged) > CHANGED_LEVEL).mean() > CHANGED_SHARE:
            self._verdict = holds(self._assistant.engine.vision, frame, watch.question, watch.expected)
            self._judged = cells
        self._agreeing, self._faults = self._agreeing + 1 if self._verdict else 0, 0
        return frame

    def _end(self, watch: Watch, result: Result, frame: Image.Image | None = None) -> None:
        """Only whoever strikes the watch off may run its step, so that nothing can make it run twice."""
        (begun, *held), photo = watch.steps, self._watches.photo(watch.id)
        if not self._watches.end(watch.id):
            if not self._watches.where("id = ?", watch.id):
                return  # It was wiped or changed while the frame was judged.
            if frame and held:
                result = replace(BAD_STORE, reply=result.reply + BAD_STORE.reply)
        exchange = Exchange(watch.language, settled=result)
        exchange.steps = [replace(begun.waiting(), replaces=None), *held]
        interpreter, vision = self._assistant.interpreter, self._assistant.engine.vision
        # A confirmed step is about the photo that was read back, and any other about what is in view now.
        if photo:
            exchange.scene = see_again(vision, photo, watch.glance)
        elif frame and held and not held[0].confirmed and not interpreter.ignores_photo(held):
            exchange.scene, exchange.keeps_photo = see(vision, frame), False
            exchange.steps[1:] = interpreter.understand(exchange, held[0])
        said = [event.words for event in self._assistant.run(exchange) if isinstance(event, Say | Ask)]
        self._on_exchange(exchange)
        self._announce((" " if exchange.language == "en" else "").join(said), exchange.language)
