"""Pages and signs with known words, drawn as a camera might see them."""

import random
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from bimac.language import language_of

# From Debian's fonts-noto-cjk. Face 2 is Simplified Chinese, and has Latin letters too.
FONT, FACE = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc"), 2
SIGNS = (
    *("禁止吸烟", "安全出口", "小心地滑", "请勿停车", "人民公园", "兰州牛肉面", "地铁二号线", "营业时间"),
    *("卫生间", "中山北路", "当心触电", "新华书店"),
)
COLOURS = (
    ("white", "firebrick"),
    ("white", "darkgreen"),
    ("black", "gold"),
    ("white", "navy"),
    ("black", "white"),
)
SIZE = (1024, 768)


def page(text: str, rng: random.Random) -> Image.Image:
    paper = Image.new("RGB", SIZE, (222, 216, 204))
    size = rng.randint(18, 28)
    lines = textwrap.wrap(text, 880 // size * (2 if language_of(text) == "en" else 1) - 2)
    font = ImageFont.truetype(FONT, size, FACE)
    ImageDraw.Draw(paper).multiline_text((70, 90), "\n".join(lines), (40, 40, 40), font, spacing=size // 2)
    tilted = paper.rotate(rng.uniform(-4, 4), Image.Resampling.BICUBIC, fillcolor=(120, 95, 70))
    return tilted.filter(ImageFilter.GaussianBlur(0.7))


def label(
    lines: Sequence[str], size: int = 30, frame: tuple[int, int] = SIZE, turn: float = 0
) -> Image.Image:
    """A tab starts a second column. `turn` is in degrees."""
    paper, font = Image.new("RGB", frame, (222, 216, 204)), ImageFont.truetype(FONT, size, FACE)
    for row, line in enumerate(lines):
        for column, cell in enumerate(line.split("\t")):
            corner = (70 + column * frame[0] * 0.47, 90 + row * size * 1.45)
            ImageDraw.Draw(paper).text(corner, cell, (40, 40, 40), font)
    turned = paper.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=(120, 95, 70))
    return turned.filter(ImageFilter.GaussianBlur(0.7))


def signs(backgrounds: Sequence[Image.Image], rng: random.Random) -> Iterator[tuple[Image.Image, str]]:
    for text in SIGNS:
        ink, board = rng.choice(COLOURS)
        size = rng.randint(70, 130)
        sign = Image.new("RGBA", (size * (len(text) + 1), size * 2), board)
        middle = (sign.width / 2, sign.height / 2)
        ImageDraw.Draw(sign).text(middle, text, ink, ImageFont.truetype(FONT, size, FACE), "mm")
        sign = sign.rotate(rng.uniform(-4, 4), Image.Resampling.BICUBIC, expand=True)
        scene = rng.choice(backgrounds).resize(SIZE)
        scene.paste(sign, (rng.randint(0, SIZE[0] - sign.width), rng.randint(0, SIZE[1] - sign.height)), sign)
        yield scene.filter(ImageFilter.GaussianBlur(0.7)), text
