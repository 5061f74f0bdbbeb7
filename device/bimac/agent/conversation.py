"""The requests of the last few minutes. The history is the memory, so every process has the same one."""

import logging
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from bimac.agent.exchange import Exchange
from bimac.errors import StoreError
from bimac.models.engine import Engine
from bimac.models.scene import Scene, see_again
from bimac.store.history import History, Request

log = logging.getLogger(__name__)

MEMORY_SECONDS, MEMORY_ROWS = 600, 10


class Conversation:
    def __init__(self, history: History, engine: Engine) -> None:
        self._history, self._engine = history, engine
        self._in_hand: deque[Exchange] = deque(maxlen=3)
        """These still have their secrets and what was seen, and serve when the storage does not."""

    def recent(self) -> list[Exchange]:
        """Newest first."""
        exchanges = list(reversed(self._in_hand))
        with suppress(StoreError):
            # After a wipe or a restore, another request may have the same id.
            in_hand = {(each.id, each.transcript): each for each in reversed(exchanges)}
            rows = self._history.where(limit=MEMORY_ROWS)
            stored = [in_hand.get((row.id, row.transcript)) or _exchange(row) for row in rows]
            exchanges = [*takewhile(lambda each: not each.id, exchanges), *stored]
        return [each for each in exchanges if each.age < MEMORY_SECONDS]

    def scene_of(self, earlier: Exchange) -> Scene | None:
        with suppress(StoreError):
            for row in () if earlier.scene else self._history.where("id = ?", earlier.id):
                if photo := self._history.photo(row.id):
                    return see_again(self._engine.vision, photo, row.glance)
        return earlier.scene

    def save(self, exchange: Exchange, **more: Any) -> None:
        """Storage that fails must not keep a pump from stopping, so this only logs."""
        steps = [
            replace(step, result=step.result and step.result.without_secret()) for step in exchange.steps
        ]
        try:
            exchange.id = self._history.save(
                exchange.id,
                transcript=exchange.transcript,
                language=exchange.language,
                steps=steps,
                outcome=exchange.outcome,
                reply=exchange.reply_on_record,
                **more,
            )
        except StoreError as error:
            log.error("the request is not in the history: %s", error)

    def record(self, exchange: Exchange) -> None:
        """When it is over. Only now is there time for its photo."""
        scene, exchange.touched_at = exchange.scene, time.monotonic()
        if (
            scene
            and exchange.keeps_photo
            and not scene.holds_secret
            and not self._history.database.is_nearly_full()
        ):
            self.save(exchange, photo=scene.jpeg(), glance=(scene.name, scene.caption))
        else:
            self.save(exchange)
        self._in_hand.append(exchange)
        with suppress(StoreError):
            self._history.prune()


def _exchange(row: Request) -> Exchange:
    replies, touched_at = [row.reply] if row.reply else [], time.monotonic() - abs(row.age)
    return Exchange(row.language, None, row.transcript, row.steps, replies, id=row.id, touched_at=touched_at)
