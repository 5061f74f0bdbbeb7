"""A USB or laptop camera, through FFmpeg."""

import sys
import time
from pathlib import Path

import av
from PIL import Image

from bimac.errors import HardwareError

BY_ID = Path("/dev/v4l/by-id")  # A Pi's codecs are video devices too, but have no entry here.
SETTLE_SECONDS = 0.5  # A webcam does not say when its exposure is right.
# A V4L2 driver takes the nearest size that it has, while AVFoundation insists on a rate.
FORMAT, OPTIONS = (
    ("avfoundation", {"framerate": "30"})
    if sys.platform == "darwin"
    else ("v4l2", {"video_size": "1920x1080"})
)


class Webcam:
    """Open only for a photo, so that its own light tells the truth too."""

    def __init__(self, device: str = "") -> None:
        found = ["0"] if FORMAT == "avfoundation" else sorted(map(str, BY_ID.glob("*-video-index0")))
        if not device and not found:
            raise HardwareError("no camera is connected")
        self._device = device or found[0]

    def capture(self) -> Image.Image:
        try:
            with av.open(self._device, format=FORMAT, options=OPTIONS) as stream:
                settled_at = time.monotonic() + SETTLE_SECONDS
                for frame in stream.decode(video=0):
                    if time.monotonic() >= settled_at:
                        photo: Image.Image = frame.to_image()  # type: ignore[no-untyped-call]
                        return photo
        except av.FFmpegError as error:
            raise HardwareError(f"the camera {self._device} gave no photo: {error.strerror}") from error
        raise HardwareError(f"the camera {self._device} stopped")
