"""The reader, on drawn print."""

import random
import textwrap

import numpy as np
import pytest
from PIL import Image
from skimage import measure

from bimac.media.photo import with_frame
from bimac.models import reading
from bimac.models.naming import with_print
from bimac.models.reading import Reading
from bimac.models.runtime import Cancellation, CancelledError
from bimac.models.strips import patches
from bimac_bundle.evaluation import drawn_text
from bimac_bundle.evaluation.drawn_text import label

pytestmark = pytest.mark.skipif(not drawn_text.FONT.exists(), reason="fonts-noto-cjk is not installed")

LINES = [
    "Ingredients: oats, sugar, roasted hazelnuts,",
    "whey powder, salt.",
    "Energy\t410 kcal",
    "Servings\t12",
]
PASSAGES = [
    "Ingredients: oats, sugar, roasted hazelnuts, whey powder, salt.",
    "Energy 410 kcal",
    "Servings 12",
]


def read(photo):
    return Reading(with_frame(photo.copy())).finish()


@pytest.mark.parametrize("turn", [0, 14, 90, 180, -50])
def test_a_label_is_read_in_order_however_it_is_turned(turn):
    found = read(label(LINES, turn=turn))
    assert (found.passages, found.cut_off, found.has_gaps, found.is_small) == (PASSAGES, (), False, False)


@pytest.mark.parametrize(
    "text",
    [
        "The library closes early on Friday. Please return all borrowed books to the front desk before four.",
        "图书馆本周五提前关门，请在下午四点以前把借阅的图书还到前台。",
    ],
)
def test_a_page_is_read_word_for_word(text):
    assert read(drawn_text.page(text, random.Random(0))).passages == [text]


def test_columns_of_prose_are_read_one_after_the_other():
    left = "The library closes early on Friday. Please return all borrowed books to the desk before four."
    right = "Our garden club meets on Tuesday in the hall. Bring gloves and a trowel, and a hat if it is hot."
    rows = map("\t".join, zip(textwrap.wrap(left, 34), textwrap.wrap(right, 34), strict=True))
    assert read(label(list(rows), size=24, turn=3)).passages == [left, right]


PROSE = (
    "The library closes early on Friday. Please return all borrowed books to the desk before four. "
    "Our garden club meets on Tuesday in the hall. Bring gloves and a trowel, and a hat if it is hot. "
)


@pytest.mark.parametrize(("columns", "turn"), [(1, 0), (1, 180), (2, 3)])
def test_a_page_can_be_begun_before_most_of_it_is_read(monkeypatch, columns, turn):
    rows = ["\t".join([row] * columns) for row in textwrap.wrap(PROSE * 3, 38)]
    photo, strips, read_one = label(rows, size=22, turn=turn), [], reading._read
    whole, begun = read(photo), Reading(with_frame(photo))
    monkeypatch.setattr(reading, "_read", lambda *strip: strips.append(strip) or read_one(*strip))
    first = begun.beginning(160).lines
    assert len(first) >= 2 and len(strips) < len(rows) / 2
    assert [line.text for line in first] == [line.text for line in whole.lines[: len(first)]]
    assert (begun.finish(), len(strips)) == (whole, len(whole.lines))


@pytest.mark.parametrize(
    "text", [PROSE.strip(), "图书馆本周五提前关门，请在下午四点以前把借阅的图书还到前台。" * 3]
)
def test_a_very_long_line_is_read_word_for_word(text):
    assert read(label([text], size=20, frame=(2304, 400))).passages == [text]


def test_a_label_is_too_short_to_be_begun():
    assert not Reading(label(LINES)).beginning(160).lines


def test_a_curved_line_is_followed():
    flat = np.array(label(LINES[:2]))
    for x in range(flat.shape[1]):
        flat[:, x] = np.roll(flat[:, x], round(((x - 380) / 300) ** 2 * 35), axis=0)
    assert read(Image.fromarray(flat)).passages == PASSAGES[:1]


@pytest.mark.parametrize(
    ("lines", "size"), [(["小心地滑"], 200), (list("小心地滑"), 90), (["净重200克"], 40)]
)
def test_chinese_is_read_across_and_down(lines, size):
    assert read(label(lines, size)).passages == ["".join(lines)]


def test_small_print_is_read_from_the_full_frame():
    assert read(label(LINES[:2], size=14, frame=(2304, 1296))).passages == PASSAGES[:1]


def test_print_that_is_too_small_is_known_to_be():
    assert read(label(LINES[:2] * 3, size=8, frame=(400, 300))).is_small


@pytest.mark.parametrize(
    ("part", "edges"),
    [((130, 0, 900, 500), {"left"}), ((0, 0, 500, 500), {"right"}), ((0, 113, 900, 500), {"top"})],
)
def test_the_edge_that_cuts_print_off_is_named(part, edges):
    assert set(read(label(LINES[:2] * 2).crop(part)).cut_off) == edges


def test_print_is_told_from_none(photos):
    blanks = [Image.new("RGB", size, "white") for size in [(1, 1), (1024, 2), (640, 480)]]
    assert [Reading(photo).has_print for photo in (label(LINES), photos["cat"], *blanks)] == [True] + [
        False
    ] * 4
    assert [read(photo).lines for photo in blanks] == [()] * 3


def test_reading_that_gives_way_goes_on_where_it_stopped(monkeypatch):
    strips, read_one = [], reading._read
    monkeypatch.setattr(reading, "_read", lambda *given: strips.append(given[1]) or read_one(*given))

    def give_way():
        if len(strips) == 2:
            raise TimeoutError

    begun = Reading(label(LINES))
    with pytest.raises(TimeoutError):
        begun.finish(give_way)
    assert begun.finish().passages == PASSAGES
    assert len(strips) == len(set(strips)) == 6


def test_a_press_cancels_reading():
    cancellation = Cancellation()
    with pytest.raises(CancelledError), cancellation.watch():
        Reading(label(LINES)).finish(cancellation.cancel)


def test_the_largest_print_is_the_headline():
    pack = label(["", "", "", "", "smooth and creamy", "500 ml"])
    pack.paste(label(["Norvale"], size=90).crop((0, 90, 600, 240)), (0, 60))
    assert Reading(pack).headlines == ["Norvale"]


@pytest.mark.parametrize(
    ("name", "headlines", "better"),
    [
        ("Aria milk", ["Arla"], "Arla milk"),
        ("milk carton", ["NORVALE"], "Norvale milk carton"),
        ("bottle of water", ["农夫山泉"], "农夫山泉 bottle of water"),
        ("Bravo Apple Juice", ["BRAVO"], "Bravo Apple Juice"),
        ("soy milk", ["Silk"], "Silk soy milk"),
        ("zucchini", ["60.00", "NY", "2 for 1"], "zucchini"),
    ],
)
def test_a_name_takes_its_brand_from_the_print(name, headlines, better):
    assert with_print(name, headlines) == better


def test_patches_are_those_that_scikit_image_finds():
    mask = np.random.default_rng(0).random((60, 80)) < 0.35
    expected = {
        frozenset(map(tuple, each.coords.tolist())) for each in measure.regionprops(measure.label(mask))
    }
    found = {
        frozenset((row, x) for row, start, end in runs.tolist() for x in range(start, end))
        for runs in patches(mask)
    }
    assert found == expected and len(found) > 20
