"""A strict stand-in. `test_contracts.py` holds its signatures to picamera2's own source."""

import errno
import itertools
import os
import threading
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

# While settling it gives dark frames, so a test can tell whether the driver waited.
SETTLING = [{"AeState": 1}, {"AeState": 2, "AfState": 1}]


def mood():
    return Path(os.environ["CAMERA_MOOD"]).read_text()


class CompletedRequest:
    def __init__(self, metadata):
        self._metadata = metadata

    def get_metadata(self):
        return self._metadata

    def make_image(self, name):
        assert name == "main"
        image = Image.new("RGB", (32, 24), "black" if self._metadata in SETTLING else "white")
        image.putpixel((0, 0), (255, 0, 0))
        return image


class Picamera2:
    def __init__(self):
        self.camera_controls, self._configured, self._frames = {"AfMode": (0, 2, 0)}, False, None
        self.sensor_resolution = (4608, 2592)

    @staticmethod
    def global_camera_info():
        return [] if mood() == "absent" else [{"Id": "/base/soc/i2c0mux/i2c@1/imx708@1a"}]

    def create_preview_configuration(self, main, *, buffer_count, controls):
        assert main["size"] == (2304, 1296), "Camera Module 3 crops its view for a smaller size"
        assert main["format"] == "BGR888" and controls.keys() <= self.camera_controls.keys()
        return main

    def configure(self, camera_config):
        assert not self._configured, "each change of mode fragments camera memory"
        self._configured = True

    def start(self):
        assert self._configured and self._frames is None
        if mood() == "out of memory":
            raise OSError(errno.ENOMEM, os.strerror(errno.ENOMEM))
        self._frames = itertools.repeat({}) if mood() == "never locks" else iter([*SETTLING, {"AeState": 2}])

    def stop(self):
        self._frames = None

    @contextmanager
    def captured_request(self, wait, flush):
        if mood() == "hung":
            threading.Event().wait()
        if mood() == "crashes":
            os._exit(1)
        yield CompletedRequest(next(self._frames))
