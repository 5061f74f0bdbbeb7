"""The camera, whichever kind it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from PIL import Image

from bimac.errors import HardwareError, InputError
from bimac.hardware.isolation import Isolated
from bimac.hardware.picamera import PiCamera, has_pi_camera
from bimac.media.photo import full_frame, read_photo, with_frame

CAPTURE_SECONDS = 6.0


class Camera(Protocol):
    def probe(self) -> None: ...

    def capture(self) -> Image.Image | None:
        """A photo taken now, in RGB. It has stopped filming when this returns."""


def find_camera(setting: str) -> object:
    """A picture file, a named webcam, or by default the Pi camera and then any webcam."""
    if setting and not setting.isdigit() and not setting.startswith("/dev/"):
        return StillCamera(Path(setting))
    if not setting and has_pi_camera():
        return PiCamera()
    from bimac.hardware.webcam import Webcam  # FFmpeg is large, and the daemon's own process needs none.

    return Webcam(setting)


class Upright:
    """Runs in the driver's process, so that a whole frame never takes up the daemon's memory."""

    def __init__(self, make_driver: Callable[[], Any], rotation: int) -> None:
        self._driver, self._rotation = make_driver(), rotation

    def capture(self) -> Image.Image:
        return with_frame(full_frame(self._driver.capture()).rotate(-self._rotation, expand=True))


class IsolatedCamera(Isolated):
    def __init__(self, make_driver: Callable[[], object], rotation: int = 0) -> None:
        super().__init__("camera", partial(Upright, make_driver, rotation))

    def capture(self) -> Image.Image:
        photo: Image.Image = self.call("capture", seconds=CAPTURE_SECONDS)
        return photo


@dataclass
class StillCamera:
    """For a machine with no camera: whatever picture is in the file at the press."""

    file: Path

    def capture(self) -> Image.Image:
        try:
            return read_photo(self.file)
        except InputError as error:
            raise HardwareError(str(error)) from error


@dataclass
class FakeCamera:
    photo: Image.Image | None

    def probe(self) -> None:
        pass

    def capture(self) -> Image.Image | None:
        return self.photo


@dataclass
class ScriptedCamera:
    """Each photo in turn, and then the last for ever."""

    photos: Sequence[Image.Image]
    taken: int = 0

    def probe(self) -> None:
        pass

    def capture(self) -> Image.Image | None:
        self.taken += 1
        return self.photos[min(self.taken, len(self.photos)) - 1] if self.photos else None
