"""The daemon. Callbacks only post events; one loop owns the phase, and the light follows it."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.daemon import sentry
from bimac.daemon.debounce import Debouncer, Edge
from bimac.daemon.machine import Command, Machine, Phase
from bimac.daemon.mouth import Mouth
from bimac.daemon.ringer import Ringer
from bimac.daemon.turn import Order, Stage, Turn
from bimac.errors import HardwareError
from bimac.hardware.light import Pattern
from bimac.hardware.peripherals import Peripherals
from bimac.media.audio import Audio
from bimac.models.runtime import Cancellation

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5.0
STALLED_SECONDS = 120.0  # several times the longest honest step: a 30 s hold, or one pass on a slow Pi
BUTTON_CHECK_SECONDS = 0.25
LIGHT_SECONDS = 3.0


class Progress(NamedTuple):
    turn: Turn
    phase: Phase
    at: float


class Filming(NamedTuple):
    """The camera is wanted for something other than a press. It waits until the light shows that."""

    is_lit: threading.Event


class Glimpsed(NamedTuple):
    """The sentry has finished with a frame."""


class Captured(NamedTuple):
    """The camera has stopped filming."""


class Daemon:
    def __init__(
        self,
        assistant: Assistant,
        peripherals: Peripherals,
        on_exchange: Callable[[Exchange], None],
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        self._peripherals = peripherals
        self._heartbeat = heartbeat
        self._events: queue.SimpleQueue[Edge | Progress | Filming | Captured | Glimpsed | None] = (
            queue.SimpleQueue()
        )
        self._machine, self._debouncer = Machine(), Debouncer()
        self._models = ThreadPoolExecutor(1, "models")
        self._shutter = ThreadPoolExecutor(1, "camera")
        self._photos_due = 0
        self._stage = Stage(
            assistant,
            Mouth(peripherals.speaker, assistant.home.store.volume),
            report=lambda turn, phase: self._events.put(Progress(turn, phase, time.monotonic())),
            on_exchange=on_exchange,
        )
        self.ringer = Ringer(assistant.home.store.timers, assistant.engine.voice, self._stage.mouth)
        self._turns: list[Turn] = []
        """Unfinished, oldest first. All but the last have been cancelled."""
        self._current: Turn | None = None
        self._recording = False
        self._speech: Audio | None = None
        self._shown: Pattern | None = None
        self.sentry = sentry.Sentry(assistant, self.ringer, on_exchange)
        self._glimpse: Cancellation | None = None
        self._next_glimpse_at = 0.0
        assistant.body.take_photo = self._take_photo
        peripherals.button.watch(lambda down: self._events.put(Edge(down, time.monotonic())))

    def stop(self) -> None:
        """Safe from any thread, and from a signal handler."""
        self._events.put(None)

    def run(self) -> None:
        try:
            while self._step():
                oldest = self._glimpse or next(iter(self._turns), None)
                if not oldest or time.monotonic() - oldest.progressed_at < STALLED_SECONDS:
                    self._heartbeat()
        finally:
            self._apply([Command.STOP_RECORDING, Command.CANCEL], time.monotonic())
            body = self._stage.assistant.body
            body.outputs.close()  # Now, as a confirmed action may take seconds to end.
            if self._glimpse:
                self._glimpse.cancel()
            self.ringer.silence()
            self._models.shutdown()
            self._shutter.shutdown()
            body.outputs.close()
            body.lookout.end()
            body.take_photo = None
            self._stage.mouth.close()

    def _step(self) -> bool:
        self._show_phase()
        now = time.monotonic()
        # A release that is still settling decides whether the press was a tap, so the machine waits for it.
        settling = self._debouncer.deadline < float("inf")
        pause = BUTTON_CHECK_SECONDS if self._debouncer.is_held else HEARTBEAT_SECONDS
        deadline = min(self._machine.deadline, now + pause, self._keep_watch(now))
        deadline = self._debouncer.deadline if settling else deadline
        try:
            event = self._events.get(timeout=max(0, deadline - now))
        except queue.Empty:
            now = time.monotonic()
            self._on_edges(self._debouncer.tick(now))
            if self._debouncer.is_held and not self._peripherals.button.is_down():
                self._debouncer.feed(Edge(False, now))  # Its release was lost.
            elif not settling:
                self._apply(self._machine.tick(now), now)
            return True
        if isinstance(event, Edge):
            self._on_edges(self._debouncer.feed(event))
        elif isinstance(event, Progress):
            self._on_progress(event)
        elif isinstance(event, Captured):
            self._photos_due -= 1
        elif isinstance(event, Filming):
            self._photos_due += 1
            self._show_phase()
            event.is_lit.set()
        elif isinstance(event, Glimpsed):
            self._glimpse, self._next_glimpse_at = None, time.monotonic() + sentry.FRAME_SECONDS
        return event is not None

    def _keep_watch(self, now: float) -> float:
        """Give the sentry the models if it is time and they are free. Returns when to ask again."""
        if not self.sentry.has_work or self._glimpse or self._turns or self._machine.phase is not Phase.READY:
            return float("inf")
        if now < self._next_glimpse_at:
            return self._next_glimpse_at
        self._glimpse = Cancellation()
        work = self._models.submit(self.sentry.work, self._glimpse)
        work.add_done_callback(lambda work: self._events.put(Glimpsed()))
        return float("inf")

    def _take_photo(self) -> Image.Image | None:
        """Called from the models' thread."""
        self._events.put(Filming(is_lit := threading.Event()))
        try:
            if not is_lit.wait(LIGHT_SECONDS):
                raise HardwareError("the light did not come on for the camera")
            return self._shutter.submit(self._peripherals.camera.capture).result()
        finally:
            self._events.put(Captured())

    def _on_edges(self, edges: list[Edge]) -> None:
        for down, at in edges:
            if down and self._glimpse:
                self._glimpse.cancel()
            if down and self.ringer.silence():
                self._machine.progress(Phase.DONE, at)  # It was speaking, so a tap only stops it.
            self._apply(self._machine.press(at) if down else self._machine.release(at), at)

    def _on_progress(self, progress: Progress) -> None:
        if progress.turn is self._current:
            self._machine.progress(progress.phase, progress.at)
        if progress.phase is Phase.READY:
            self._turns.remove(progress.turn)
            if progress.turn is self._current:
                self._current = None

    def _apply(self, commands: list[Command], at: float) -> None:
        replaces_read_back = bool(self._current and self._current.unconfirmed)
        for command in commands:
            if command is Command.RECORD:
                self._record()
            elif command is Command.STOP_RECORDING:
                self._speech = self._stop_recording()
            elif command is Command.BEGIN:
                self._begin(replaces_read_back)
            elif self._current:
                self._current.order(Order(command, at, self._speech))
                self._speech = None
                if command is Command.CANCEL:
                    self._current = None

    def _begin(self, replaces_read_back: bool) -> None:
        self._photos_due += 1
        self._show_phase()
        photo = self._shutter.submit(self._peripherals.camera.capture)
        photo.add_done_callback(lambda photo: self._events.put(Captured()))
        self._current = Turn(self._stage, self._stage.assistant.usual_language(), photo, replaces_read_back)
        self._turns.append(self._current)
        self._models.submit(self._current.run)

    def _record(self) -> None:
        self._recording = True
        self._show_phase()
        try:
            self._peripherals.microphone.start()
        except HardwareError as error:
            self._recording = False
            log.error("%s", error)

    def _stop_recording(self) -> Audio | None:
        was_recording, self._recording = self._recording, False
        try:
            return self._peripherals.microphone.stop() if was_recording else None
        except HardwareError as error:
            log.error("%s", error)
            return None

    def _show_phase(self) -> None:
        """The light is steady from before the microphone or the camera starts until both have stopped."""
        phase = Phase.LISTENING if self._recording or self._photos_due else self._machine.phase
        pattern = (
            Pattern.WATCHING if phase is Phase.READY and self.sentry.is_watching else Pattern[phase.name]
        )
        if self._shown is not pattern:
            self._shown = pattern
            self._peripherals.light.show(pattern)
