"""Keeps a watch: one frame at a time, on the thread that owns the models, whenever no press needs it."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.deciding.filling import Call
from bimac.agent.exchange import Exchange
from bimac.agent.look_again import holds
from bimac.agent.plan import Plan
from bimac.daemon.ringer import Ringer
from bimac.daemon.turn import FAULT
from bimac.errors import HardwareError
from bimac.language import Text
from bimac.models.runtime import Cancellation, CancelledError
from bimac.skills import watch as watch_skill
from bimac.skills.body import Watch
from bimac.skills.skill import Outcome, Result

log = logging.getLogger(__name__)

FRAME_SECONDS = 2.0
AGREEING_FRAMES = 2
MOST_FAULTS = 3
# A picture has changed when this share of its 32 by 32 cells has moved by this much, of 255.
CELLS, CHANGED_SHARE, CHANGED_LEVEL = 32, 0.005, 12


class Sentry:
    def __init__(self, assistant: Assistant, ringer: Ringer, on_exchange: Callable[[Exchange], None]) -> None:
        self._assistant, self._ringer, self._on_exchange = assistant, ringer, on_exchange
        self._watch: Watch | None = None
        self._judged: NDArray[np.int16] | None = None
        self._verdict: bool | None = None
        self._agreeing = self._faults = 0
        self._news: list[Exchange] = []
        """What has happened, and has yet to be said."""

    @property
    def is_watching(self) -> bool:
        return self._assistant.body.lookout.watch is not None

    @property
    def has_work(self) -> bool:
        return self.is_watching or bool(self._news)

    def work(self, cancellation: Cancellation) -> None:
        try:
            if watch := self._assistant.body.lookout.watch:
                self._keep(watch, cancellation)
            while self._news:
                with cancellation.watch():
                    news = self._news[0]
                    self._ringer.announce(Text(news.reply, news.reply), [news.language])
                self._news.pop(0)
        except CancelledError:
            pass
        except Exception as error:
            self._news.clear()  # The history has it.
            log.error("cannot speak: %s", error, exc_info=not isinstance(error, HardwareError))

    def _keep(self, watch: Watch, cancellation: Cancellation) -> None:
        if watch is not self._watch:
            self._watch, self._judged, self._agreeing, self._faults = watch, None, 0, 0
        stopped = Text(
            f"I've stopped watching for this: {watch.condition}.", f"我不再盯着了：{watch.condition}。"
        )
        if time.monotonic() >= watch.until:
            return self._end(
                watch, Result(Outcome.FAILED, stopped + Text("I didn't see it.", "一直没有看到。"))
            )
        try:
            with cancellation.watch():
                photo = self._frame(watch)
            self._faults = 0
        except CancelledError:
            raise
        except Exception as error:
            log.error("the watch missed a frame: %s", error, exc_info=not isinstance(error, HardwareError))
            self._agreeing, self._faults = 0, self._faults + 1
            if self._faults == MOST_FAULTS:
                self._end(watch, Result(Outcome.FAILED, stopped + FAULT))
            return None
        if self._agreeing >= AGREEING_FRAMES and not cancellation.cancelled:
            self._assistant.body.lookout.end()  # First, so that no fault can make it fire again.
            self._end(watch, self._fire(watch, photo))
        return None

    def _frame(self, watch: Watch) -> Image.Image:
        """A frame like the last that was judged would get the same answer, so it is not asked again."""
        take_photo = self._assistant.body.take_photo
        if not (take_photo and (photo := take_photo())):
            raise HardwareError("there is no camera")
        cells = np.asarray(photo.convert("L").resize((CELLS, CELLS), Image.Resampling.BOX), np.int16)
        if self._judged is None or (np.abs(cells - self._judged) > CHANGED_LEVEL).mean() > CHANGED_SHARE:
            self._verdict = holds(self._assistant.engine.vision, photo, *watch.question)
            self._judged = cells
        self._agreeing = self._agreeing + 1 if self._verdict else 0
        return photo

    def _fire(self, watch: Watch, photo: Image.Image) -> Result:
        seen = Text(f"I see it now: {watch.condition}.", f"我看到了：{watch.condition}。")
        try:
            result = watch.then(photo) if watch.then else Result(Outcome.DONE, Text("", ""))
        except Exception:
            log.exception("the step after a watch failed")
            result = Result(Outcome.UNKNOWN, FAULT)
        return replace(result, reply=seen + result.reply)

    def _end(self, watch: Watch, result: Result) -> None:
        self._assistant.body.lookout.end()
        exchange = Exchange(
            watch.language, plan=Plan([Call(watch_skill.SKILL, {"condition": watch.condition})])
        )
        exchange.conclude(result)
        self._assistant.conversation.add(exchange)
        self._on_exchange(exchange)
        self._news.append(exchange)
