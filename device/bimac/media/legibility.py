"""Whether a photo is good enough, and making it better. With no viewfinder, the owner cannot tell."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

SIDE = 512  # what the model sees
DARK_LEVEL = 32  # of 255, which even the brightest part stays under
DIM_LEVEL, BRIGHT_LEVEL = 128, 235
WIDE_STEP = 8
MIN_SHARPNESS = 0.2


def is_dark(photo: Image.Image) -> bool:
    return bool(np.percentile(_grey(photo), 99) < DARK_LEVEL)


def is_blurred(photo: Image.Image) -> bool:
    """A shaken camera smears one direction only."""
    grey = _grey(photo)
    return min(_sharpness(grey), _sharpness(grey.T)) < MIN_SHARPNESS


def touched_up(photo: Image.Image) -> Image.Image:
    """A dim photo brightened, and a blurred one sharpened. Any other is left as it is."""
    if (brightest := np.percentile(np.asarray(photo.reduce(4)).max(axis=2), 99)) < DIM_LEVEL:
        gain = BRIGHT_LEVEL / max(float(brightest), DARK_LEVEL / 2)
        photo = photo.point(lambda level: min(255, round(level * gain)))
    if is_blurred(photo):
        photo = photo.filter(ImageFilter.UnsharpMask(4 * max(photo.size) / SIDE, 200, 0))
    return photo


def _sharpness(grey: NDArray[np.int16]) -> float:
    """How much of their contrast the strongest edges gain in one pixel: 1 if crisp, 1/8 if wholly smeared."""
    narrow, wide = (np.percentile(np.abs(grey[step:] - grey[:-step]), 99.8) for step in (1, WIDE_STEP))
    return float((narrow + 1) / (wide + 1))  # A blank wall is not blurred.


def _grey(photo: Image.Image) -> NDArray[np.int16]:
    grey = photo.convert("L")
    grey.thumbnail((SIDE, SIDE))
    return np.asarray(grey if min(grey.size) > WIDE_STEP else grey.resize((SIDE, SIDE)), np.int16)
