"""From a map of where the ink is to strips of print. OpenCV could help, for 17 MB that the daemon lacks."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.polynomial.polynomial import polyfit, polyval
from numpy.typing import NDArray

ANGLES = np.radians(np.arange(-45, 45, 0.25))
BENDABLE = 5  # times as long as it is high

Runs = NDArray[np.intp]
"""Rows of (row, first column, column after the last)."""


@dataclass(frozen=True)
class Strip:
    """A rectangle around some print, in the picture's pixels."""

    x: float
    y: float
    """Its middle."""
    length: float
    height: float
    angle: float
    """The way that the print runs, in radians clockwise from rightwards."""
    bend: tuple[float, ...] = ()
    """A polynomial: how far below the middle its line runs at each point, in shares of its length."""

    def turned(self, quarters: int) -> Self:
        """The same rectangle, read in another direction."""
        length, height = (self.height, self.length) if quarters % 2 else (self.length, self.height)
        bend = self.bend if quarters % 4 == 0 else ()
        if quarters % 4 == 2:
            bend = tuple(term if power % 2 else -term for power, term in enumerate(self.bend))
        return replace(
            self, length=length, height=height, angle=self.angle + quarters * math.pi / 2, bend=bend
        )

    def facing(self, angle: float) -> Self:
        return self.turned(round((angle - self.angle) / (math.pi / 2)))

    def at(self, along: float, down: float) -> tuple[float, float]:
        """A point, as shares of its length and height from its middle."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        sag = sum(term * along**power for power, term in enumerate(self.bend))
        along, down = along * self.length, down * self.height + sag * self.length
        return self.x + along * cos - down * sin, self.y + along * sin + down * cos


def patches(mask: NDArray[np.bool_]) -> Iterator[Runs]:
    """Each patch of pixels that touch."""
    rows, edges = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    runs = np.column_stack([rows[::2], edges[::2], edges[1::2]])
    # With the rows laid end to end, the runs that touch one from above are a range.
    pitch = mask.shape[1] + 2
    starts, ends = (runs[:, 0] * pitch + runs[:, side] for side in (1, 2))
    touching = zip(ends.searchsorted(starts - pitch), starts.searchsorted(ends - pitch, "right"), strict=True)
    parents = list(range(len(runs)))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for run, (first, end) in enumerate(touching):
        for above in range(first, end):
            parents[root(run)] = root(above)
    members = defaultdict(list)
    for run in range(len(runs)):
        members[root(run)].append(run)
    return (runs[each] for each in members.values())


def around(runs: Runs) -> Strip:
    """The smallest rectangle, lengthwise. A long one follows its curve, as on a can or in an open book."""
    x, y = np.concatenate([runs[:, 1] + 0.5, runs[:, 2] - 0.5]), np.tile(runs[:, 0] + 0.5, 2)
    cos, sin = np.cos(ANGLES)[:, None], np.sin(ANGLES)[:, None]
    along, down = x * cos + y * sin, y * cos - x * sin
    lengths, heights = np.ptp(along, axis=1) + 1, np.ptp(down, axis=1) + 1
    best = int((lengths * heights).argmin())
    middle = complex(*((each[best].min() + each[best].max()) / 2 for each in (along, down)))
    middle *= complex(np.exp(1j * ANGLES[best]))
    box = Strip(middle.real, middle.imag, float(lengths[best]), float(heights[best]), float(ANGLES[best]))
    box = box.turned(box.height > box.length)
    return _bent(box, runs) if box.length >= BENDABLE * box.height else box


def _bent(box: Strip, runs: Runs) -> Strip:
    pixels = np.concatenate([np.arange(start, end) + row * 1j for row, start, end in runs])
    placed = (pixels - complex(box.x - 0.5, box.y - 0.5)) * np.exp(-1j * box.angle) / box.length
    bend = polyfit(placed.real, placed.imag, 3)
    thickness = np.ptp(np.percentile(placed.imag - polyval(placed.real, bend), [1, 99])) * box.length + 1
    return replace(box, height=min(box.height, float(thickness)), bend=tuple(bend.tolist()))
