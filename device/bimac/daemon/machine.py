"""What the button means in each phase, with no threads, clock or hardware: times in, commands out."""

import math
from enum import Enum, auto

from bimac.media.audio import MAX_SECONDS

TAP_SECONDS = 0.4
CONFIRM_SECONDS = 8.0
LONGEST_HOLD_SECONDS = MAX_SECONDS + 1.0


class Phase(Enum):
    READY = auto()
    LISTENING = auto()
    THINKING = auto()
    """Reading back, too: a tap still only stops it."""
    CONFIRM = auto()
    DONE = auto()
    ERROR = auto()


class Command(Enum):
    RECORD = auto()
    STOP_RECORDING = auto()
    BEGIN = auto()
    """Start a turn, and with it the photo."""
    SUBMIT = auto()
    DESCRIBE = auto()
    REFUSE = auto()
    """The button is stuck, or the request is too long."""
    CANCEL = auto()
    CONFIRM = auto()
    EXPIRE = auto()


class Machine:
    def __init__(self) -> None:
        self.phase = Phase.READY
        self._pressed_at = self._cue_at = 0.0
        self._tap = Command.DESCRIBE
        """What the current press will mean if it turns out to be a tap."""

    @property
    def deadline(self) -> float:
        """When `tick` next has something to do."""
        if self.phase is Phase.CONFIRM:
            return self._cue_at + CONFIRM_SECONDS
        if self.phase is Phase.LISTENING:
            return self._pressed_at + (TAP_SECONDS if self._tap is Command.CONFIRM else LONGEST_HOLD_SECONDS)
        return math.inf

    def press(self, at: float) -> list[Command]:
        if self.phase is Phase.LISTENING:
            return []
        if self.phase is Phase.READY:
            self._tap, commands = Command.DESCRIBE, [Command.BEGIN]
        elif self.phase is Phase.CONFIRM and self._cue_at < at < self.deadline:
            self._tap, commands = Command.CONFIRM, []
        else:
            self._tap, commands = Command.CANCEL, [Command.CANCEL, Command.BEGIN]
        self.phase, self._pressed_at = Phase.LISTENING, at
        return [Command.RECORD, *commands]  # The first syllable will not wait.

    def release(self, at: float) -> list[Command]:
        overdue = self.tick(at) if self.phase is Phase.LISTENING else []
        if self.phase is not Phase.LISTENING:
            return overdue
        meaning = self._tap if at < self._pressed_at + TAP_SECONDS else Command.SUBMIT
        self.phase = Phase.READY if meaning is Command.CANCEL else Phase.THINKING
        return [*overdue, Command.STOP_RECORDING, meaning]

    def tick(self, now: float) -> list[Command]:
        if now < self.deadline:
            return []
        if self.phase is Phase.CONFIRM:
            self.phase = Phase.THINKING
            return [Command.EXPIRE]
        if self._tap is Command.CONFIRM:  # It has become a hold: a correction, not a yes.
            self._tap = Command.CANCEL
            return [Command.CANCEL, Command.BEGIN, *self.tick(now)]
        self.phase = Phase.THINKING
        return [Command.STOP_RECORDING, Command.REFUSE]

    def progress(self, phase: Phase, at: float) -> None:
        """The current turn has moved on: its cue has ended, its reply has begun, or it is over."""
        if self.phase is not Phase.LISTENING:
            self.phase, self._cue_at = phase, at
