"""PP-OCR's two networks: one finds strips of print, and the other reads a strip.

RapidOCR's wheel supplies them. They run as our own graphs, which share scratch memory and can be cancelled.
"""

import math
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from bimac.models.runtime import Floats, Graph, Pause, carry_on
from bimac.models.strips import Strip, around, patches

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
# The detector takes 130 bytes of scratch memory a pixel, so it sees a large picture tile by tile.
STRIDE, TILE, MARGIN, ONE_PASS = 32, 608, 32, 500_000
INK, SURE_STRIP, GROWTH = 0.3 * 255, 0.5 * 255, 1.6  # RapidOCR's own thresholds, and its "unclip ratio"
CELL, BLANK_CELLS, BLANK_LEVELS = 8, 5, 16  # Blank paper has no more contrast than this, over so many cells.
THINNEST = 2  # pixels of the detector's map
HEIGHT, NARROWEST, WIDEST = 48, 96, 1600  # of a strip, as the recogniser takes it
# A strip that is a little wider is squeezed. Any more would blur it, so it is read in pieces, up to a limit.
SQUEEZABLE, LONGEST = 2000, 4800
STEP, PIECE, CONTEXT, NEAR = 8, 160, 12, 8  # The recogniser gives odds for each step. The rest are in steps.

Pixels = NDArray[np.uint8]


def load() -> None:
    """Otherwise each network loads when it is first needed."""
    _alphabet()
    _graph(DETECTOR)


@cache
def _graph(name: str) -> Graph:
    return Graph(Path(str(files("rapidocr") / "models" / name)), in_file_order=True)


@cache
def _alphabet() -> list[str]:
    listed: str = _graph(RECOGNISER).session.get_modelmeta().custom_metadata_map["character"]
    return ["", *listed.splitlines(), " "]


def find_strips(picture: Image.Image, scale: float, pause: Pause = carry_on) -> list[Strip]:
    """With the picture at that scale. Each strip runs along its longer side, in either direction."""
    odds = _odds_of_ink(picture, scale, pause)
    strips = []
    for runs in patches(odds > INK):
        is_sure = np.concatenate([odds[row, start:end] for row, start, end in runs]).mean() >= SURE_STRIP
        if is_sure and (core := around(runs)).height > THINNEST:
            # The network marks only the core of each line.
            growth = GROWTH * core.length * core.height / (core.length + core.height)
            measures = (core.x, core.y, core.length + growth, core.height + growth)
            x, y, length, height = (each / scale for each in measures)
            strips.append(Strip(x, y, length, height, core.angle, core.bend))
    return strips


def read_strip(picture: Image.Image, strip: Strip) -> tuple[str, float]:
    """Its text, and the mean odds of its characters."""
    width = max(round(HEIGHT * strip.length / strip.height), 1)
    width = width if SQUEEZABLE < width <= LONGEST else min(width, WIDEST)
    finer = math.ceil(strip.height / HEIGHT)  # Cutting straight to a smaller size would drop thin strokes.
    mesh = []
    for left, right in pairwise([*range(0, width, HEIGHT), width]):
        corners = ((left, -0.5), (left, 0.5), (right, 0.5), (right, -0.5))
        quad = [each for x, down in corners for each in strip.at(x / width - 0.5, down)]
        mesh.append(((left * finer, 0, right * finer, HEIGHT * finer), quad))
    size = (width * finer, HEIGHT * finer)
    cut = picture.transform(size, Image.Transform.MESH, mesh, Image.Resampling.BICUBIC, fillcolor="grey")
    x = np.pad(_as_input(np.asarray(cut.reduce(finer))), [(0, 0)] * 3 + [(0, max(0, NARROWEST - width))])
    best, odds = map(np.concatenate, zip(*(_likeliest(x, *piece) for piece in _pieces(x)), strict=True))
    kept = (best != 0) & (np.diff(best, prepend=0) != 0)  # Blanks and repeats only fill the time.
    text = " ".join("".join(_alphabet()[index] for index in best[kept]).split())
    return text, float(odds[kept].mean()) if text else 0.0


def _pieces(x: Floats) -> Iterable[tuple[int, int]]:
    """In steps. Each cut is at the plainest place near by, so that it parts no character."""
    steps = math.ceil(x.shape[3] / STEP)
    count = 1 if x.shape[3] <= WIDEST else math.ceil(steps / PIECE)
    marks = (steps * index // count for index in range(1, count))
    cuts = [
        min(range(mark - NEAR, mark + NEAR), key=lambda at: x[..., (at - 1) * STEP : (at + 1) * STEP].std())
        for mark in marks
    ]
    return pairwise([0, *cuts, steps])


def _likeliest(x: Floats, start: int, end: int) -> tuple[NDArray[np.intp], Floats]:
    """The likeliest character at each of those steps, and its odds."""
    before = min(start, CONTEXT)
    piece = np.ascontiguousarray(x[..., (start - before) * STEP : (end + CONTEXT) * STEP])
    odds = _graph(RECOGNISER).run(x=piece)[0][0, before : before + end - start]
    return odds.argmax(axis=1), odds.max(axis=1)


def _odds_of_ink(picture: Image.Image, scale: float, pause: Pause) -> Pixels:
    """Out of 255."""
    width, height = (max(1, round(side * scale)) for side in picture.size)
    pixels = np.atleast_3d(np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR)))
    pixels = np.pad(pixels, [(0, -height % STRIDE), (0, -width % STRIDE), (0, 0)], "edge")
    odds = np.empty(pixels.shape[:2], np.uint8)
    cuts = [_tiles(side) if odds.size > ONE_PASS else [(0, side)] for side in pixels.shape[:2]]
    for (top, bottom), (left, right) in product(*cuts):
        pause()
        above, before = min(top, MARGIN), min(left, MARGIN)
        tile = pixels[top - above : bottom + MARGIN, left - before : right + MARGIN]
        found = _graph(DETECTOR).run(x=_as_input(tile))[0][0, 0]
        odds[top:bottom, left:right] = 255 * found[above:, before:][: bottom - top, : right - left]
    odds[_is_blank(pixels)] = 0  # Shown nothing but blank paper, the network takes all of it for one letter.
    return odds[:height, :width]


def _is_blank(pixels: Pixels) -> NDArray[np.bool_]:
    rows = pixels.reshape(-1, CELL, *pixels.shape[1:])
    lightest, darkest = (
        np.asarray(
            Image.fromarray(pick(pick(rows, 1).reshape(len(rows), -1, CELL * pixels.shape[2]), 2)).filter(
                near
            )
        )
        for pick, near in (
            (np.max, ImageFilter.MaxFilter(BLANK_CELLS)),
            (np.min, ImageFilter.MinFilter(BLANK_CELLS)),
        )
    )
    return np.asarray(lightest - darkest <= BLANK_LEVELS).repeat(CELL, 0).repeat(CELL, 1)


def _tiles(side: int) -> list[tuple[int, int]]:
    edges = np.linspace(0, side // STRIDE, math.ceil(side / TILE) + 1).round().astype(int) * STRIDE
    return list(pairwise(edges.tolist()))


def _as_input(pixels: Pixels) -> Floats:
    """Blue first, from -1 to 1. The pixels may be grey."""
    planes = np.empty((1, 3, *pixels.shape[:2]), np.float32)
    planes[:] = np.atleast_3d(pixels).transpose(2, 0, 1)[::-1]
    planes /= 127.5
    planes -= 1
    return planes
