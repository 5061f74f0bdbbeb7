"""Reading print with Tesseract. It is a process of its own, so it takes memory only while it reads."""

import csv
import io
import logging
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

from PIL import Image, ImageOps

from bimac.language import HAN

log = logging.getLogger(__name__)

SECONDS = 20
PAGE_SIDE, SIGN_SIDES = 1536, (200, 300, 440)  # Tesseract likes letters some 30 pixels high.
PAGE_CONFIDENCE, SIGN_CONFIDENCE = 70, 85  # of 100, for a line
PAGE = ("-l", "chi_sim+eng", "--psm", "3")
SIGN = ("-l", "chi_sim", "--psm", "11")  # scattered text
UNEVEN_LIGHT = ("-c", "thresholding_method=2")
CLEARLY_MORE = 1.2
SPACE_IN_CHINESE = re.compile(f"(?<=[{HAN}，。]) | (?=[{HAN}，。])")


class Line(NamedTuple):
    text: str
    confidence: float


def read_page(photo: Image.Image) -> tuple[str, bool]:
    """The lines that it is sure of, and whether those are all the lines."""
    # One threshold suits even light, but loses whatever is in shadow, and with no sign of it.
    even, uneven = (_page(photo, options) for options in (PAGE, (*PAGE, *UNEVEN_LIGHT)))
    return uneven if len(uneven[0]) > CLEARLY_MORE * len(even[0]) else even


def _page(photo: Image.Image, options: Sequence[str]) -> tuple[str, bool]:
    (lines,) = _lines([_grey(photo, PAGE_SIDE)], options)
    sure = [line for line in lines if line.confidence >= PAGE_CONFIDENCE]
    return _joined(sure), len(sure) == len(lines)


def read_chinese_sign(photo: Image.Image) -> str:
    """At several sizes, and light on dark too. The reading with the most characters is kept."""
    sizes = [_grey(photo, side) for side in SIGN_SIDES]
    readings = (
        [
            line
            for line in lines
            if line.confidence >= SIGN_CONFIDENCE and re.search(f"[{HAN}].*[{HAN}]", line.text)
        ]
        for lines in _lines([*sizes, *map(ImageOps.invert, sizes)], (*SIGN, *UNEVEN_LIGHT))
    )
    return max(map(_joined, readings), key=len)


def _grey(photo: Image.Image, side: int) -> Image.Image:
    size = [max(1, length * side // max(photo.size)) for length in photo.size]
    return photo.convert("L").resize((size[0], size[1]), Image.Resampling.BICUBIC)


def _lines(pages: Sequence[Image.Image], options: Sequence[str]) -> list[list[Line]]:
    """Of each page. There are none if Tesseract is not installed."""
    pages[0].save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    try:
        table = subprocess.run(
            ["tesseract", "-", "-", *options, "tsv"],
            input=tiff.getvalue(),
            capture_output=True,
            check=True,
            timeout=SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        ).stdout.decode()
    except (OSError, subprocess.SubprocessError) as error:
        log.info("no OCR: %s", error)
        table = ""
    lines = defaultdict(list)
    for row in csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
        if (row["text"] or "").strip():
            lines[int(row["page_num"]), row["block_num"], row["par_num"], row["line_num"]].append(row)
    found: list[list[Line]] = [[] for _ in pages]
    for (page, *_), words in lines.items():
        if re.search(r"\w\W*\w", text := " ".join(word["text"] for word in words)):
            found[page - 1].append(Line(text, mean(float(word["conf"]) for word in words)))
    return found


def _joined(lines: Sequence[Line]) -> str:
    return SPACE_IN_CHINESE.sub("", " ".join(line.text for line in lines))
