"""The five peripherals together, and which drivers the settings choose."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, fields
from functools import partial

from bimac.errors import HardwareError
from bimac.hardware.boards import board_for
from bimac.hardware.button import Button, GpioButton
from bimac.hardware.camera import Camera, IsolatedCamera, find_camera
from bimac.hardware.light import GpioLight, Light
from bimac.hardware.microphone import IsolatedMicrophone, Microphone
from bimac.hardware.portaudio import Card
from bimac.hardware.sound_drivers import PortAudioMicrophone, PortAudioSpeaker
from bimac.hardware.speaker import IsolatedSpeaker, Speaker
from bimac.hardware.terminal import KeyboardButton, TerminalLight
from bimac.settings.schema import Settings


@dataclass(frozen=True)
class Peripherals:
    button: Button
    light: Light
    camera: Camera
    microphone: Microphone
    speaker: Speaker

    def missing(self, among: Iterable[str] = ()) -> dict[str, HardwareError]:
        """Probes the named parts, or all."""
        faults = {}
        for part in among or [field.name for field in fields(self)]:
            try:
                getattr(self, part).probe()
            except HardwareError as error:
                faults[part] = error
        return faults


@contextmanager
def open_peripherals(settings: Settings) -> Iterator[Peripherals]:
    """Never fails: a part that is absent now is tried again whenever it is needed."""
    board = board_for(settings)

    def card(named: str) -> Card:
        return Card((named,) if named else board.cards, board.mixer)

    parts = Peripherals(
        GpioButton(board.button) if board.button else KeyboardButton(),
        GpioLight(board.light) if board.light else TerminalLight(),
        IsolatedCamera(partial(find_camera, settings.camera), settings.camera_rotation),
        IsolatedMicrophone(partial(PortAudioMicrophone, card(settings.microphone))),
        IsolatedSpeaker(partial(PortAudioSpeaker, card(settings.speaker))),
    )
    with ExitStack() as stack:
        for field in fields(parts):
            stack.enter_context(closing(getattr(parts, field.name)))
        yield parts
