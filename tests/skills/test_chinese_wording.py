"""The model's English, put into Chinese."""

from types import SimpleNamespace

import pytest

from bimac.skills.google_search import _sought_as
from bimac.skills.shared import chinese_wording as wording


@pytest.mark.parametrize(
    ("caption", "things"),
    [
        ("A desk with a lot of monitors, phones, and a mouse.", "书桌 显示器 手机 鼠标"),
        ("An orange and white cat is sitting on a coffee table.", "猫 茶几"),
        ("A close-up of a person holding a can of beer.", "人 易拉罐 啤酒"),
    ],
)
def test_a_description_lists_only_things(caption, things):
    assert wording.things_in(caption) == things.split()


@pytest.mark.parametrize(
    ("put", "english", "chinese"),
    [
        (wording.place, "lying on a couch by the window", "沙发上"),
        (wording.place, "at the edge of the lake", "湖那里"),
        (wording.place, "on the left side of the image", "画面左边"),
        (wording.place, "yellow", ""),
        (wording.deed, "Eating a banana", "吃香蕉"),
        (wording.deed, "Sitting on a bench", "长椅上坐着"),
        (wording.deed, "Brooding", ""),
        (wording.materials, "Wood and stainless steel", "木头和不锈钢"),
        (wording.quality, "Round", "圆形"),
    ],
)
def test_a_phrase_is_put_whole_or_not_at_all(engine, put, english, chinese):
    assert put(english, engine.lexicon) == chinese


def test_orange_is_a_colour_when_a_colour_was_asked():
    assert wording.colours("Orange and white") == "橙色和白色"


@pytest.mark.parametrize(
    ("thing", "english", "kind"),
    [
        ("玩具", "a rubber duck toy.", "橡皮鸭"),
        ("玩具", "a horse toy.", "马玩具"),
        ("塔", "the CN Tower.", "加拿大国家电视塔"),
        ("塔", "the Coit Tower.", "Coit Tower"),
    ],
)
def test_a_kind_does_not_come_down_to_what_was_asked(engine, thing, english, kind):
    assert wording.kind_of(thing, english, engine.lexicon) == kind


@pytest.mark.parametrize(
    ("name", "sought"),
    [
        ("CN Tower", "加拿大国家电视塔"),
        ("Coit Tower", "Coit Tower"),
        ("Big Ben", "大本钟"),
        ("red bus", "公交车"),
    ],
)
def test_a_landmark_is_searched_for_by_its_whole_name(engine, name, sought):
    context = SimpleNamespace(lexicon=engine.lexicon, local=lambda name: engine.lexicon.translate(name, "zh"))
    assert _sought_as(name, context) == sought
