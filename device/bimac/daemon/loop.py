"""The daemon. Callbacks only post events; one loop owns the phase, and the light follows it."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.daemon import timers, watcher
from bimac.daemon.debounce import Debouncer, Edge
from bimac.daemon.machine import Command, Machine, Phase
from bimac.daemon.remote import Remote
from bimac.daemon.speech import SpeechQueue
from bimac.daemon.turn import CANCELLED, Order, Turn
from bimac.errors import HardwareError
from bimac.hardware.light import Pattern
from bimac.hardware.peripherals import Peripherals
from bimac.language import Language
from bimac.media.audio import Audio
from bimac.models.runtime import Cancellation, release_heap, release_scratch, result_of
from bimac.step import Outcome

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


class Judged(NamedTuple):
    """The watcher has finished with a frame."""


class Captured(NamedTuple):
    """The camera has stopped filming."""


class Asked(NamedTuple):
    """A phone's request is over. It may have begun or ended a watch."""


class Daemon:
    def __init__(
        self,
        assistant: Assistant,
        peripherals: Peripherals,
        on_exchange: Callable[[Exchange], None],
        heartbeat: Callable[[], None] = lambda: None,
        resumes_watch: bool = True,
    ) -> None:
        self._assistant, self._peripherals = assistant, peripherals
        self._on_exchange, self._heartbeat = on_exchange, heartbeat
        self._events: queue.SimpleQueue[Edge | Progress | Filming | Captured | Judged | Asked | None] = (
            queue.SimpleQueue()
        )
        self._machine, self._debouncer = Machine(), Debouncer()
        self._models = ThreadPoolExecutor(1, "models")
        self._shutter = ThreadPoolExecutor(1, "camera")
        self._photos_due = 0
        self.speech = SpeechQueue(peripherals.speaker, assistant.home.store.volume)
        self._turns: list[Turn] = []
        """Unfinished, oldest first. All but the last have been cancelled."""
        self._current: Turn | None = None
        self._interrupted: Turn | None = None
        """The last press stopped it at a read-back, or was meant for a bell."""
        self._recording = False
        self._recorded: Audio | None = None
        self._shown: Pattern | None = None
        self.watcher = watcher.Watcher(assistant, self.announce, on_exchange, resumes_watch)
        self.remote = Remote(
            lambda: assistant, self._models, self._on_remote, self._give_way_to_phone, release_scratch
        )
        self._judging: Cancellation | None = None
        self._next_frame_at = 0.0
        assistant.interpreter.camera = self._take_photo
        peripherals.button.watch(lambda down: self._events.put(Edge(down, time.monotonic())))

    def stop(self) -> None:
        """Safe from any thread, and from a signal handler."""
        self._events.put(None)

    def announce(self, words: str, language: Language) -> Future[None]:
        over = self.speech.announce(self._assistant.engine.voice.speak(words, language))
        over.add_done_callback(_log_failure)
        return over

    def attend(self) -> None:
        """To what the store says is due. It returns when any bell has stopped."""
        self.watcher.refresh()
        timers.ring_due(self._assistant.home.store, self._assistant.engine.voice, self.speech)

    def run(self) -> None:
        try:
            while self._step():
                oldest = self._judging or next((turn.cancellation for turn in self._turns), None)
                if not oldest or time.monotonic() - oldest.progressed_at < STALLED_SECONDS:
                    self._heartbeat()
        finally:
            self._interrupted = None
            self._apply([Command.STOP_RECORDING, Command.CANCEL], time.monotonic())
            self._assistant.outputs.close()  # Now, as a confirmed action may take seconds to end.
            if self._judging:
                self._judging.cancel()
            self.speech.close()
            self._models.shutdown()
            self._shutter.shutdown()
            self._assistant.outputs.close()
            self._assistant.interpreter.camera = None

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
        elif isinstance(event, Judged):
            self._judging, self._next_frame_at = None, time.monotonic() + watcher.FRAME_SECONDS
        return event is not None

    def _keep_watch(self, now: float) -> float:
        """Give the watcher the models if it is time and they are free. Returns when to ask again."""
        if not self.watcher.watch or self._judging or self._turns or self._machine.phase is not Phase.READY:
            return float("inf")
        if now < self._next_frame_at:
            return self._next_frame_at
        self._judging = Cancellation()
        work = self._models.submit(self.watcher.work, self._judging)
        work.add_done_callback(lambda work: self._events.put(Judged()))
        return float("inf")

    def _take_photo(self) -> Image.Image | None:
        """Called from the models' thread."""
        self._events.put(Filming(is_lit := threading.Event()))
        if not is_lit.wait(LIGHT_SECONDS):
            self._events.put(Captured())
            raise HardwareError("the light did not come on for the camera")
        return result_of(self._shoot())  # A request need not wait for a watch's frame.

    def _shoot(self) -> Future[Image.Image | None]:
        photo = self._shutter.submit(self._peripherals.camera.capture)
        photo.add_done_callback(lambda photo: self._events.put(Captured()))
        return photo

    def _on_edges(self, edges: list[Edge]) -> None:
        for down, at in edges:
            if down:
                self._make_way(at)
            self._apply(self._machine.press(at) if down else self._machine.release(at), at)

    def _make_way(self, at: float) -> None:
        if self._judging:
            self._judging.cancel()
        # A bell that a read-back has put off is not what a tap after the cue is about.
        was_ringing = self._machine.phase is not Phase.CONFIRM and self.speech.silence()
        if was_ringing:
            self._machine.progress(Phase.DONE, at)  # It was speaking, so a tap only stops it.
        turn = self._current
        self._interrupted = turn if turn and (was_ringing or turn.is_reading_back) else None

    def _on_progress(self, progress: Progress) -> None:
        if progress.turn is self._current:
            self._machine.progress(progress.phase, progress.at)
        if progress.phase is Phase.READY:
            self._turns.remove(progress.turn)
            if progress.turn is self._current:
                self._current = None

    def _apply(self, commands: list[Command], at: float) -> None:
        for command in commands:
            if command is Command.RECORD:
                self._record()
            elif command is Command.STOP_RECORDING:
                self._recorded = self._stop_recording()
            elif command is Command.BEGIN:
                self._begin()
            elif self._current:
                self._current.order(Order(command, at, self._recorded))
                self._recorded = None
                if command is Command.CANCEL:
                    if self._interrupted not in (None, self._current):  # The press was only a tap.
                        self._models.submit(self._own_up, self._interrupted)
                    self._current = None

    def _own_up(self, turn: Turn | None) -> None:
        """Nothing that the owner may think has gone ahead is dropped in silence."""
        if turn and turn.is_request and (exchange := turn.exchange).outcome is Outcome.CANCELLED:
            self.announce((CANCELLED.reply + exchange.account())[exchange.language], exchange.language)

    def _begin(self) -> None:
        self._photos_due += 1
        self._show_phase()
        photo = self._shoot()
        replaces_read_back = bool(self._interrupted and self._interrupted.is_reading_back)
        microphone = self._peripherals.microphone if self._recording else None
        self._current = Turn(
            self._assistant, self.speech, self._report, photo, microphone, replaces_read_back
        )
        self._turns.append(self._current)
        self._models.submit(self._take, self._current)

    def _take(self, turn: Turn) -> None:
        try:
            self.remote.lapse()
            turn.run()
            self.watcher.refresh()
            if turn.is_request:
                self._on_exchange(turn.exchange)
        finally:
            self._report(turn, Phase.READY)
            release_heap()

    def _give_way_to_phone(self) -> None:
        """Called from the page's thread."""
        if judging := self._judging:
            judging.cancel()
        self.speech.silence()

    def _on_remote(self, exchange: Exchange) -> None:
        self.watcher.refresh()
        self._events.put(Asked())
        self._on_exchange(exchange)
        release_heap()

    def _report(self, turn: Turn, phase: Phase) -> None:
        self._events.put(Progress(turn, phase, time.monotonic()))

    def _record(self) -> None:
        self._recording = True
        self.speech.hold(self, True)
        self._show_phase()
        try:
            self._peripherals.microphone.start()
        except HardwareError as error:
            self._recording = False
            log.error("%s", error)
        self._peripherals.speaker.wake()

    def _stop_recording(self) -> Audio | None:
        was_recording, self._recording = self._recording, False
        self.speech.hold(self, False)
        try:
            return self._peripherals.microphone.stop() if was_recording else None
        except HardwareError as error:
            log.error("%s", error)
            return None

    def _show_phase(self) -> None:
        """The light is steady from before the microphone or the camera starts until both have stopped."""
        phase = Phase.LISTENING if self._recording or self._photos_due else self._machine.phase
        pattern = Pattern.WATCHING if phase is Phase.READY and self.watcher.watch else Pattern[phase.name]
        if self._shown is not pattern:
            self._shown = pattern
            self._peripherals.light.show(pattern)


def _log_failure(speaking: Future[None]) -> None:
    if error := speaking.exception():
        log.error("cannot speak: %s", error)
