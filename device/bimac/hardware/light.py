"""The status light."""

import itertools
import threading
from enum import Enum
from typing import Protocol

from bimac.hardware.boards import LightWiring
from bimac.hardware.gpio import header
from bimac.hardware.lamps import Apa102, Colour, Lamp, Leds

STEP_SECONDS = 0.1


class Pattern(Enum):
    """One character a step, over and over: # is on. The rhythm alone tells them apart."""

    READY = "#.............................", Colour(blue=True)
    LISTENING = "#", Colour(True, True, True)
    WATCHING = "##########.#.#.", Colour(red=True, blue=True)
    THINKING = "####....", Colour(green=True, blue=True)
    CONFIRM = "#.#.......", Colour(red=True, green=True)
    DONE = "##############.", Colour(green=True)
    ERROR = "#.", Colour(red=True)

    def __init__(self, rhythm: str, colour: Colour) -> None:
        self.rhythm, self.colour = rhythm, colour


class Light(Protocol):
    def probe(self) -> None: ...

    def show(self, pattern: Pattern) -> None:
        """It is lit by the time this returns. It never fails, even without a lamp."""


class GpioLight:
    def __init__(self, wiring: LightWiring) -> None:
        self._wiring = wiring
        self._lamp: Lamp | None = None
        self._pattern: Pattern | None = None
        self._changed = threading.Condition()
        self._blinker = threading.Thread(target=self._blink, name="light", daemon=True)

    def probe(self) -> None:
        if self._lamp is None:
            pins = ", ".join(map(str, self._wiring.pins))
            with header(f"GPIO {pins}" if pins else "the SPI bus") as factory:
                self._lamp = Apa102(factory) if self._wiring.kind == "apa102" else Leds(self._wiring)
            self._blinker.start()

    def show(self, pattern: Pattern) -> None:
        with self._changed:
            self._pattern = pattern
            if self._lamp:
                self._lamp.paint(pattern.colour)
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            lamp, self._lamp = self._lamp, None
            self._changed.notify()
        if lamp:
            self._blinker.join()
            lamp.paint(Colour())
            lamp.close()

    def _blink(self) -> None:
        with self._changed:
            while self._lamp:
                if not (pattern := self._pattern):
                    self._changed.wait()
                    continue
                for step, run in itertools.groupby(pattern.rhythm):
                    self._lamp.paint(pattern.colour if step == "#" else Colour())
                    self._changed.wait(len(list(run)) * STEP_SECONDS)
                    if not self._lamp or self._pattern is not pattern:
                        break


class FakeLight:
    def __init__(self) -> None:
        self.shown: list[Pattern] = []
        self._changed = threading.Condition()

    def probe(self) -> None:
        pass

    def show(self, pattern: Pattern) -> None:
        with self._changed:
            self.shown.append(pattern)
            self._changed.notify_all()

    def wait_for(self, *patterns: Pattern, seconds: float) -> Pattern:
        with self._changed:
            if not self._changed.wait_for(lambda: self.shown and self.shown[-1] in patterns, seconds):
                raise TimeoutError(f"the light showed {self.shown}, and never one of {patterns}")
            return self.shown[-1]

    def wait_for_change(self, shown: int, seconds: float) -> None:
        with self._changed:
            if not self._changed.wait_for(lambda: len(self.shown) > shown, seconds):
                raise TimeoutError(f"the light stayed at {self.shown[-1]}")
