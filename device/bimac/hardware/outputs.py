"""Driving the owner's outputs, and bringing each back to its safe state."""

import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import gpiozero
import msgspec

from bimac.errors import HardwareError
from bimac.hardware.boards import board_for
from bimac.hardware.gpio import header
from bimac.settings.outputs import Output
from bimac.settings.schema import Settings

log = logging.getLogger(__name__)

SERVO_TRAVEL_SECONDS = 0.5
# From 3% to 12% of the 20 ms frame, and a hair over, since the percentage is rounded down.
SERVO_PULSES = {"min_pulse_width": 0.601e-3, "max_pulse_width": 2.401e-3}


class Pin:
    """One output. It is in its safe state from the moment that it is opened."""

    def __init__(self, output: Output) -> None:
        self.output, self.level = output, output.safe_level
        self._timer: threading.Timer | None = None
        self._is_timed = False
        self._moving = threading.RLock()
        with header(f"GPIO {output.pin}"):
            if output.kind == "servo":
                self._device = gpiozero.AngularServo(
                    output.pin, initial_angle=output.safe_level, min_angle=0, max_angle=180, **SERVO_PULSES
                )
            else:
                self._device = gpiozero.OutputDevice(
                    output.pin, active_high=output.active == "high", initial_value=bool(output.safe_level)
                )

    def drive(self, level: int, seconds: int = 0) -> None:
        """It goes back to its safe state after `seconds`, or else at its limit."""
        with self._moving, header(f"GPIO {self.output.pin}"):
            if self._timer:
                self._timer.cancel()
            self._is_timed, lasts = bool(seconds), self.output.seconds_at(level, seconds)
            self._timer = threading.Timer(lasts, self._time_is_up) if lasts else None
            if self._timer:
                self._timer.daemon = True
                self._timer.start()
            setattr(self._device, "angle" if self.output.kind == "servo" else "value", level)
            self.level = level

    @property
    def is_running(self) -> bool:
        """It is out of its safe state, and will go back by itself."""
        return self._timer is not None

    def wait(self) -> None:
        if self._is_timed and (timer := self._timer):
            timer.join()

    def make_safe(self) -> None:
        self.drive(self.output.safe_level)

    def close(self) -> None:
        with self._moving:
            self.make_safe()
            if self.output.kind == "servo":
                time.sleep(SERVO_TRAVEL_SECONDS)  # It stops wherever it is when the pulses do.
            self._device.close()

    def _time_is_up(self) -> None:
        with self._moving:
            if self._timer is threading.current_thread():  # A later command may have been first to the lock.
                self.make_safe()


class Outputs:
    def __init__(self, home: Path) -> None:
        # After a crash, the settings may no longer say what was being driven.
        self._record = home / "outputs.json"
        self._pins: dict[str, Pin] = {}
        self._problems: dict[str, str] = {}
        self._changing = threading.RLock()

    def follow(self, settings: Settings) -> dict[str, str]:
        """Open what the settings name, and let go of the rest. Returns what is wrong, by output."""
        with self._changing:
            for name in [
                name for name, pin in self._pins.items() if settings.outputs.get(name) != pin.output
            ]:
                self._pins.pop(name).close()
            problems, opened = {}, False
            for name, output in settings.outputs.items():
                try:
                    if name not in self._pins:
                        refuse_taken_pin(output, settings)
                        self._pins[name], opened = Pin(output), True
                except HardwareError as error:
                    problems[name] = f"the output {name}: {error}"
                    if problems[name] != self._problems.get(name):
                        log.error("%s", problems[name])
            if opened:
                self._write_record({name: pin.output for name, pin in self._pins.items()})
            self._problems = problems
            return problems

    def drive(self, name: str, level: int, seconds: int) -> None:
        with self._changing:
            if name not in self._pins:
                raise HardwareError(f"the output {name} is no longer set up")
            self._pins[name].drive(level, seconds)

    def make_safe(self, name: str) -> bool:
        """Whether it was out of its safe state."""
        with self._changing:
            if was_driven := (pin := self._pins.get(name)) is not None and pin.level != pin.output.safe_level:
                self._pins[name].make_safe()
            return was_driven

    def stop_timed(self) -> list[str]:
        """Make safe those that are running for a time or up to a limit, and give their names."""
        with self._changing:
            return [name for name, pin in self._pins.items() if pin.is_running and self.make_safe(name)]

    def wait(self) -> None:
        """Until every timed output is back."""
        for pin in list(self._pins.values()):
            pin.wait()

    def close(self) -> None:
        with self._changing:
            pins, self._pins = list(self._pins.values()), {}
            for finish in (Pin.make_safe, Pin.close):  # All are safe before any servo is waited for.
                for pin in pins:
                    try:
                        finish(pin)
                    except HardwareError as error:
                        log.error("%s", error)

    def recorded(self) -> dict[str, Output]:
        """Those that were last opened, by any process."""
        try:
            return msgspec.json.decode(self._record.read_bytes(), type=dict[str, Output])
        except (OSError, msgspec.DecodeError):
            return {}

    def _write_record(self, outputs: Mapping[str, Output]) -> None:
        with suppress(OSError):
            self._record.write_bytes(msgspec.json.encode(outputs))


def refuse_taken_pin(output: Output, settings: Settings) -> None:
    if output.pin in board_for(settings).pins:
        raise HardwareError(f"GPIO {output.pin} belongs to the button, the light or the sound card")
