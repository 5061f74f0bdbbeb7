"""Photos as a hurried hand takes them."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFilter

SIDE = 512


def dim(photo: Image.Image) -> Image.Image:
    """A fifth of the brightness, with a sensor's noise."""
    pixels = np.asarray(photo) * 0.2
    pixels += np.random.default_rng(0).normal(0, 1.5, pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).round().astype(np.uint8))


def blurred(photo: Image.Image) -> Image.Image:
    return photo.filter(ImageFilter.GaussianBlur(4 * max(photo.size) / SIDE))


def tilted(photo: Image.Image) -> Image.Image:
    """By 20 degrees, with the picture mirrored into the corners."""
    margin = max(photo.size) // 2
    wide = Image.fromarray(np.pad(np.asarray(photo), ((margin, margin), (margin, margin), (0, 0)), "reflect"))
    turned = wide.rotate(20, Image.Resampling.BICUBIC)
    return turned.crop((margin, margin, margin + photo.width, margin + photo.height))


SPOILERS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "as taken": lambda photo: photo,
    "dim": dim,
    "blurred": blurred,
    "tilted": tilted,
}
