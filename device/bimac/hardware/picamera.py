"""A camera on the Pi's ribbon connector."""

import time

from PIL import Image

from bimac.errors import HardwareError
from bimac.media.photo import FRAME_SIDE

BUFFERS = 2  # of 9 MB each
FRAME_DEADLINE_SECONDS = 2.0
SETTLE_SECONDS = 1.0
# Values of libcamera's controls.
CONTINUOUS_FOCUS, FOCUS_SCANNING, EXPOSURE_CONVERGED = 2, 1, 2


def has_pi_camera() -> bool:
    try:
        from picamera2 import Picamera2
    except ModuleNotFoundError:
        return False
    # libcamera lists webcams too, but cannot give their frames in RGB.
    return any("/usb" not in camera["Id"] for camera in Picamera2.global_camera_info())


def _frame_size(width: int, height: int) -> tuple[int, int]:
    """A sensor's binned modes halve its sides and keep its whole view. Other sizes may be cropped."""
    while width > FRAME_SIDE:
        width, height = width // 2, height // 2
    return width, height


class PiCamera:
    """Configured once, since each change of mode fragments camera memory. It streams only for a photo."""

    def __init__(self) -> None:
        from picamera2 import Picamera2

        try:
            self._camera = camera = Picamera2()
            controls = {"AfMode": CONTINUOUS_FOCUS} if "AfMode" in camera.camera_controls else {}
            # picamera2's BGR888 is the one whose bytes are in RGB order.
            main = {"size": _frame_size(*camera.sensor_resolution), "format": "BGR888"}
            camera.configure(
                camera.create_preview_configuration(main, buffer_count=BUFFERS, controls=controls)
            )
        except (OSError, RuntimeError) as error:
            raise HardwareError(f"the camera does not open: {error}") from error

    def capture(self) -> Image.Image:
        """A failure leaves the camera in no known state, and its process is then replaced."""
        try:
            self._camera.start()
            photo = self._settled_frame()
            self._camera.stop()
        except (OSError, RuntimeError) as error:
            raise HardwareError(f"the camera gave no photo: {str(error) or 'it timed out'}") from error
        return photo

    def _settled_frame(self) -> Image.Image:
        """Some cameras never report a lock, so shoot at the deadline regardless."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while True:
            with self._camera.captured_request(wait=FRAME_DEADLINE_SECONDS, flush=True) as request:
                state = request.get_metadata()
                exposed = state.get("AeLocked") or state.get("AeState") == EXPOSURE_CONVERGED
                if (exposed and state.get("AfState") != FOCUS_SCANNING) or time.monotonic() > deadline:
                    photo: Image.Image = request.make_image("main").convert("RGB")
                    return photo
