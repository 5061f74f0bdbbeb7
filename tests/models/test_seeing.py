"""Codes, and photos that are not at their best."""

import numpy as np
import pytest
import zxingcpp
from PIL import Image

from bimac.agent.look_again import holds
from bimac.media.codes import read_codes
from bimac.media.legibility import touched_up
from bimac.skills.read_text import in_words
from bimac_bundle.evaluation.spoiling import dim


def code(text, kind=zxingcpp.BarcodeFormat.QRCode):
    return Image.fromarray(np.asarray(zxingcpp.create_barcode(text, kind).to_image(scale=6))).convert("RGB")


@pytest.mark.parametrize(
    ("picture", "said"),
    [
        (
            code("4006381333931", zxingcpp.BarcodeFormat.EAN13),
            "The code's number is 4 0 0 6 3 8 1 3 3 3 9 3 1.",
        ),
        (code("https://bank.example@evil.example/pay?x=1"), "The code is a link to evil.example."),
        (code("Table 12 桌"), "The code says, Table 12 桌."),
        (code("WIFI:S:Home;P:hunter2;;"), "There is a code with a password in it, which I won't say."),
    ],
)
def test_a_code_is_spoken(picture, said):
    assert in_words(read_codes(picture)).en == said


def test_scanning_a_code_goes_to_read_text(ask, photos, sights, monkeypatch):
    monkeypatch.setitem(photos, "page", code("Table 12"))
    assert ask("Scan this QR code", "page").reply == "The code says, Table 12."


def test_only_a_poor_photo_is_touched_up(photos):
    assert touched_up(photos["coffee"]) is photos["coffee"]
    brightened = np.asarray(touched_up(dim(photos["coffee"])))
    assert abs(brightened.mean() - np.asarray(photos["coffee"]).mean()) < 15


def test_a_visual_check_tells_yes_from_no(engine, photos):
    verdicts = [
        holds(engine.vision, photos[name], "Does this image show a cat?") for name in ("cat", "coffee")
    ]
    assert verdicts == [True, False]


def test_a_check_of_something_out_of_sight_cannot_tell(engine, photos):
    assert holds(engine.vision, photos["cat"], "Is the door open?") is None
    assert holds(engine.vision, photos["coffee"], "Is the cup empty?") is not None
