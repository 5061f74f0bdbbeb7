"""Reading a photo's print, in pieces, so that the work can stop at any moment and go on later."""

import cmath
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from statistics import median
from typing import Literal

from PIL import Image

from bimac.language import HAN
from bimac.media.photo import full_frame
from bimac.models.layout import Line, in_reading_order
from bimac.models.ocr import find_strips, read_strip
from bimac.models.runtime import Pause, carry_on
from bimac.models.strips import Strip

# How many pixels the detector is shown: to tell if there is print, to find it, and to find small print.
GLIMPSE, USUAL, FINE = 150_000, 450_000, 1_700_000
MOST_ENLARGED, LONGEST_SIDE = 2.5, 2688
FINE_PRINT = 15  # pixels high as the detector sees it. Below this, lines merge.
SMALL, TOO_SMALL = 20, 14  # pixels high in the frame. The second is misread even when the reader is sure.
LEAST_PRINT = 5  # the length of all strips, in their own heights: a short word or two
MOST_STRIPS, MOST_SAMPLES = 300, 6
SURE, CERTAIN = 0.8, 0.95
MUCH_UNREAD = 0.15
LITTLE_LEFT = 60  # in the same measure as LEAST_PRINT: a few lines
HEADLINES, NEARLY_AS_TALL = 3, 0.6
UNREAD = "\N{OBJECT REPLACEMENT CHARACTER}" * 2  # stands in for a strip's text

Edge = Literal["left", "right", "top", "bottom"]


@dataclass(frozen=True)
class Print:
    lines: tuple[Line, ...] = ()
    """Those that it is sure of, in reading order."""
    has_gaps: bool = False
    """Much of the print could not be made out."""
    is_small: bool = False
    """So small that some of it was missed or misread."""
    cut_off: tuple[Edge, ...] = ()

    @cached_property
    def passages(self) -> list[str]:
        """The lines, with those that were wrapped joined up again."""
        passages, held = [], []
        for line in self.lines:
            held.append(line.text)
            if not line.runs_on or line is self.lines[-1]:
                passages.append(unwrapped(held))
                held = []
        return passages


def unwrapped(lines: Iterable[str]) -> str:
    closed = rf"(?<=[a-z])-\n(?=[a-z])|(?<=[A-Z])-\n(?=[A-Z])|(?<=[{HAN}，、；（])\n|\n(?=[{HAN}，。、；）])"
    return re.sub(closed, "", "\n".join(lines)).replace("\n", " ")


class Reading:
    def __init__(self, photo: Image.Image) -> None:
        self._photo = photo
        self._strips: list[Strip] | None = None
        self._angle: float | None = None
        self._read: dict[Strip, tuple[Strip, str]] = {}
        """The strips so far, each the right way up, with no text if it could not be made out."""
        self._print: Print | None = None

    @cached_property
    def _glimpsed(self) -> list[Strip]:
        return find_strips(self._photo, _scale(self._photo, GLIMPSE))

    @property
    def has_print(self) -> bool:
        """From one small pass of the detector, which may overlook a few small words."""
        return sum(strip.length / strip.height for strip in self._glimpsed) >= LEAST_PRINT

    @cached_property
    def headlines(self) -> list[str]:
        """The largest print, in reading order. Nothing else is read for it."""
        tallest = sorted(self._glimpsed, key=lambda strip: -strip.height)[:HEADLINES]
        tallest = [strip for strip in tallest if strip.height >= NEARLY_AS_TALL * tallest[0].height]
        angle = _direction(self._photo, tallest, carry_on)
        read = [_read(self._photo, strip, angle, CERTAIN) for strip in tallest]
        whole = {text: strip for strip, text in read if text and not _cut_off(self._photo, [strip])}
        return [line.text for line in in_reading_order(zip(whole.values(), whole, strict=True), angle)]

    def beginning(self, size: int) -> Print:
        """The first lines of what `finish` will give, from about so many bytes of text at the top.

        It is empty if little is left to read. A later strip that proves unreadable may yet change the order.
        """
        frame = self._frame()
        strips, angle = self._find(frame, carry_on)
        for strip in _top_down(strips[:MOST_STRIPS], angle):
            if sum(len(text.encode()) for _, text in self._read.values()) >= size:
                break
            self._read_one(frame, strip, angle)
        if _extent(strip for strip in strips[:MOST_STRIPS] if strip not in self._read) < LITTLE_LEFT:
            return Print()
        known = (self._read.get(strip, (strip.facing(angle), UNREAD)) for strip in strips[:MOST_STRIPS])
        lines = in_reading_order([(strip, text) for strip, text in known if text], angle)
        return Print(tuple(takewhile(lambda line: UNREAD not in line.text, lines)))

    def finish(self, pause: Pause = carry_on) -> Print:
        """If `pause` raises, what has been read so far is kept."""
        if self._print:
            return self._print
        pause()
        frame = self._frame()
        strips, angle = self._find(frame, pause)
        for strip in _top_down(strips[:MOST_STRIPS], angle):
            pause()
            self._read_one(frame, strip, angle)
        tried = [self._read[strip] for strip in strips[:MOST_STRIPS]]
        read = [(strip, text) for strip, text in tried if text]
        if re.fullmatch("[ -~]", "".join(text for _, text in read)):
            read = []  # One letter in a whole photo is only some round or long thing.
        unread = _lines(strip for strip, text in tried if not text)
        unread += strips[MOST_STRIPS:]
        has_gaps = _extent(unread) > MUCH_UNREAD * _extent(strips)
        self._print = Print(
            tuple(in_reading_order(read, angle)),
            has_gaps,
            is_small=_height(strips) < TOO_SMALL or (has_gaps and _height(unread) < SMALL),
            cut_off=_cut_off(frame, [strip for strip, _ in read] + unread),
        )
        return self._print

    def _frame(self) -> Image.Image:
        frame = full_frame(self._photo)
        frame.draft("L", None)  # A large frame then decodes in grey, to a quarter of the memory.
        return frame

    def _find(self, frame: Image.Image, pause: Pause) -> tuple[list[Strip], float]:
        """The strips, longest first, and the way that their lines run."""
        if self._strips is None:
            self._strips = _find_all(frame, pause)
        if self._angle is None:
            self._angle = _direction(frame, self._strips, pause)
        return self._strips, self._angle

    def _read_one(self, frame: Image.Image, strip: Strip, angle: float) -> None:
        if strip not in self._read:
            self._read[strip] = _read(frame, strip, angle, SURE)


def _top_down(strips: Iterable[Strip], angle: float) -> list[Strip]:
    return sorted(strips, key=lambda strip: strip.y * math.cos(angle) - strip.x * math.sin(angle))


def _scale(picture: Image.Image, pixels: int) -> float:
    return min(math.sqrt(pixels / math.prod(picture.size)), MOST_ENLARGED, LONGEST_SIDE / max(picture.size))


def _extent(strips: Iterable[Strip]) -> float:
    """About as many as their characters."""
    return sum(strip.length / strip.height for strip in strips)


def _lines(strips: Iterable[Strip]) -> list[Strip]:
    """Without those of one character, which may well be a speck or a logo."""
    return [strip for strip in strips if strip.length > 2 * strip.height]


def _height(strips: Iterable[Strip]) -> float:
    return median([strip.height for strip in _lines(strips)] or [math.inf])


def _find_all(frame: Image.Image, pause: Pause) -> list[Strip]:
    usual, fine = _scale(frame, USUAL), min(_scale(frame, FINE), 1)
    strips = _longest_first(find_strips(frame, usual, pause))
    if fine > 1.2 * usual and _needs_a_closer_look(frame, _lines(strips), usual):
        return _longest_first(find_strips(frame, fine, pause))
    return strips


def _longest_first(strips: Iterable[Strip]) -> list[Strip]:
    """In characters."""
    return sorted(strips, key=lambda strip: strip.height / strip.length)


def _needs_a_closer_look(frame: Image.Image, lines: Sequence[Strip], scale: float) -> bool:
    """Print that is too fine for a scale is missed, or is thin, or merges into strips that cannot be read."""
    if _extent(line for line in lines if line.height * scale < FINE_PRINT) >= _extent(lines) / 4:
        return True
    return all(read_strip(frame, _sample(lines[0]).turned(turn))[1] < SURE for turn in (0, 2))


def _sample(strip: Strip) -> Strip:
    """A few characters from its middle."""
    return Strip(*strip.at(0, 0), min(strip.length, 8 * strip.height), strip.height, strip.angle)


def _direction(frame: Image.Image, strips: Sequence[Strip], pause: Pause) -> float:
    """The way that most lines run. Their shape gives it but for a half turn, which reading them settles."""
    angle = cmath.phase(sum(cmath.rect(_extent([strip]) - 1, 2 * strip.angle) for strip in strips)) / 2
    along = [strip.facing(angle) for strip in strips if abs(math.cos(strip.angle - angle)) > 0.9]
    lead = 0.0
    for strip in along[:MOST_SAMPLES]:
        pause()
        sample = _sample(strip)
        forwards, backwards = (read_strip(frame, way)[1] for way in (sample, sample.turned(2)))
        lead += (forwards - backwards) * (max(forwards, backwards) >= SURE)
        if abs(lead) > 0.2:
            break
    is_level = abs(angle) < math.pi / 4  # Such print is seldom upside down, so it takes more proof.
    return angle + math.pi * (lead < -0.05 * is_level)


def _read(frame: Image.Image, strip: Strip, angle: float, least_odds: float) -> tuple[Strip, str]:
    ways = [strip.facing(angle)]
    if ways[0].height > 2 * ways[0].length:  # It lies across the other lines.
        ways = [strip, strip.turned(2)]
    (text, odds), way = max(((read_strip(frame, way), way) for way in ways), key=lambda each: each[0][1])
    is_sure = odds >= (least_odds if len(text) > 2 else CERTAIN) and any(map(str.isalnum, text))
    if not re.search(f"[{HAN}]", text):
        text = unicodedata.normalize("NFKC", text).replace("。", ".")
    text = text.replace("凈", "净")  # It prefers a rare form of this character, which most labels have.
    return way, text if is_sure else ""


def _cut_off(frame: Image.Image, strips: Sequence[Strip]) -> tuple[Edge, ...]:
    """The edges that lines run into, or that slice through one."""
    crossings: Counter[Edge] = Counter()
    for strip in strips:
        # Strips have a margin of their own, so these points are just outside the ink.
        for x, y in (strip.at(-0.5, 0), strip.at(0.5, 0), strip.at(0, -0.5), strip.at(0, 0.5)):
            beyond: dict[Edge, bool] = {
                "left": x < 0,
                "right": x > frame.width,
                "top": y < 0,
                "bottom": y > frame.height,
            }
            crossings.update({edge: strip.length / strip.height for edge in beyond if beyond[edge]})
    return tuple(edge for edge, extent in crossings.items() if extent > min(_extent(strips) / 10, 15))
