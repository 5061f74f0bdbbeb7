"""From strips of print to lines in reading order. A table is read across, and columns of prose down."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from bimac.language import HAN, STOPS
from bimac.models.strips import Strip

PROSE = 7  # times as long as it is high
FEW_ROWS = 5
TITLE = re.compile(r"[A-Z]+(?: [A-Z]+)?")
HEADING = re.compile(rf"[【\[•·●*]|(?:[A-Z][A-Za-z ]{{2,24}}|[{HAN}]{{2,8}}) ?[:：]|\d{{1,2}}[.、)] ?\D")
UNFINISHED = re.compile(r"(?i)(?:[,，、(（&]|[a-z]-|\b(?:and|or|of|the|to|with|contains?))$")


@dataclass(frozen=True)
class Line:
    text: str
    runs_on: bool = False
    """Its sentence goes on in the next line."""


@dataclass(frozen=True)
class Box:
    """Some print on the page, once that has been turned upright."""

    text: str
    left: float
    right: float
    y: float
    height: float
    slope: float
    cells: int = 1

    @property
    def is_long(self) -> bool:
        return self.cells == 1 and self.right - self.left > PROSE * self.height

    def y_at(self, x: float) -> float:
        return self.y + self.slope * (x - (self.left + self.right) / 2)

    def is_just_above(self, other: "Box") -> bool:
        left, right = max(self.left, other.left), min(self.right, other.right)
        drop = other.y_at((left + right) / 2) - self.y_at((left + right) / 2)
        return left < right and 0.4 < drop / max(self.height, other.height) < 2


def in_reading_order(read: Iterable[tuple[Strip, str]], angle: float) -> list[Line]:
    """`angle` is the way that the page's lines run. Print that lies across them comes last."""
    along: list[Box] = []
    across = []
    for strip, text in read:
        if math.cos(strip.angle - angle) > math.sqrt(0.5):
            along.append(_upright(strip, text, angle))
        else:
            across.append(Line(text))
    rows = _ordered(_rows(along))
    if len(rows) > FEW_ROWS:  # Among so many, a row of one character is a logo or a bullet.
        rows = [row for row in rows if len(row.text) > 1 or row.text.isdecimal()]
    return [Line(row.text, _runs_on(rows, index)) for index, row in enumerate(rows)] + across


def _upright(strip: Strip, text: str, angle: float) -> Box:
    cos, sin = math.cos(angle), math.sin(angle)
    x, y = strip.at(0, 0)
    x, y = x * cos + y * sin, y * cos - x * sin
    # A short strip says little about its own tilt.
    slope = math.tan(strip.angle - angle) if strip.length > 4 * strip.height else 0
    return Box(text, x - strip.length / 2, x + strip.length / 2, y, strip.height, slope)


def _is_prose(box: Box, boxes: Sequence[Box]) -> bool:
    """One of several long lines that are flush left, or the short line that ends them."""
    flush = [each for each in boxes if each.is_long and abs(each.left - box.left) < 2 * box.height]
    return any(each.is_just_above(box) or (box.is_long and box.is_just_above(each)) for each in flush)


def _rows(boxes: Sequence[Box]) -> list[Box]:
    """Each box joins the row that it best lines up with, unless a gutter parts two columns of prose."""
    prose = {box for box in boxes if _is_prose(box, boxes)}
    rows: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box.left):
        fits = [
            (misfit, index)
            for index, (*_, last) in enumerate(rows)
            if (misfit := _misfit(last, box)) < 0.5
            and not ({last, box} <= prose and box.left - last.right > box.height / 4)
        ]
        if fits:
            rows[min(fits)[1]].append(box)
        else:
            rows.append([box])
    return [
        replace(
            row[0],
            text=" ".join(box.text for box in row),
            right=row[-1].right,
            y=row[0].y_at((row[0].left + row[-1].right) / 2),
            cells=1 + sum(after.left - box.right > box.height for box, after in pairwise(row)),
        )
        for row in rows
    ]


def _misfit(first: Box, second: Box) -> float:
    """How far out of line they are, in heights."""
    low, high = sorted((first.height, second.height))
    if second.left < first.right - high or high > 2.5 * low:
        return math.inf
    between = (first.right + second.left) / 2
    return abs(first.y_at(between) - second.y_at(between)) / ((low + high) / 2)


def _ordered(rows: Sequence[Box]) -> list[Box]:
    """Top down, but prose waits for the column on its left, as far as a line that spans both."""
    rows = sorted(rows, key=lambda row: row.y)
    left, right = np.array([(row.left, row.right) for row in rows]).reshape(-1, 2).T
    prose = np.array([_is_prose(row, rows) for row in rows], bool)
    over = np.triu((left[:, None] < right) & (left < right[:, None]), 1)
    beside = (right[:, None] <= left) & prose[:, None] & prose & ~(over @ over).T
    comes_before = over | beside
    waiting, order = list(range(len(rows))), []
    while waiting:
        is_free = ~comes_before[np.ix_(waiting, waiting)].any(axis=0)
        order.append(waiting.pop(int(is_free.argmax())))
    return [rows[index] for index in order]


def _runs_on(rows: Sequence[Box], index: int) -> bool:
    row, following = rows[index], rows[index + 1 : index + 2]
    if not following or row.text.endswith(tuple(STOPS)) or HEADING.match((after := following[0]).text):
        return False
    if UNFINISHED.search(row.text) or (after.text[0].islower() and row.is_long):
        return True
    if TITLE.fullmatch(row.text) and TITLE.fullmatch(after.text):  # Large words are often stacked.
        return row.is_just_above(after) and 0.7 < row.height / after.height < 1.4
    if not (row.is_long and after.cells == 1 and row.is_just_above(after)) or row.height > 1.4 * after.height:
        return False
    # A line that was wrapped is as wide as those around it, and has the marks of a sentence near by.
    near = [each for each in rows[max(0, index - 2) : index + 3] if each.left < row.right]
    is_full = row.right > max(each.right for each in near) - 4 * row.height
    ends_a_figure = re.search(r"\d ?\w{0,2}$", row.text) and not re.search("[,，、] ?\\D", row.text)
    return (
        is_full and not ends_a_figure and bool(re.search(r"[，。、；]|\D[,.](?: |$)", row.text + after.text))
    )
