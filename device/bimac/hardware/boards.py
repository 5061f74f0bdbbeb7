"""The hardware profiles of `boards.toml`."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bimac.hardware import vitals
from bimac.settings.schema import Settings

Level = Literal["low", "high"]

I2C_AND_I2S_PINS, SPI_PINS = (2, 3, 18, 19, 20, 21), (7, 8, 9, 10, 11)


class ButtonWiring(Struct, frozen=True, forbid_unknown_fields=True):
    pin: int
    pressed: Level = "low"


class LightWiring(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["led", "rgb", "apa102"]
    pins: tuple[int, ...] = ()
    lit: Level = "high"


class Board(Struct, frozen=True, forbid_unknown_fields=True):
    cards: tuple[str, ...] = ()
    mixer: tuple[str, ...] = ()
    config: tuple[str, ...] = ()
    button: ButtonWiring | None = None
    light: LightWiring | None = None

    @property
    def pins(self) -> set[int]:
        """Those that it takes. A board with lines for config.txt has its sound card on the header."""
        light = self.light.pins or SPI_PINS if self.light else ()
        return {
            *light,
            *([self.button.pin] if self.button else []),
            *(I2C_AND_I2S_PINS if self.config else ()),
        }


BOARDS = msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, Board])


def board_for(settings: Settings) -> Board:
    name = settings.hardware
    board = BOARDS[("usb" if vitals.pi_model() else "laptop") if name == "auto" else name]
    if board.button and settings.button_pin:
        board = replace(board, button=replace(board.button, pin=settings.button_pin))
    if settings.light_pin:
        board = replace(board, light=LightWiring("led", (settings.light_pin,)))
    return board
