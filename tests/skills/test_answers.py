"""Questions about the photo, through the real models."""

import re
from dataclasses import replace

import pytest
import skimage.data
from PIL import Image

from bimac.agent.exchange import Exchange
from bimac.media.changes import OtherViewError, largest_change
from bimac.models.scene import see
from bimac.skills.shared.conditions import taken_for_granted
from support import drive


@pytest.mark.parametrize(
    ("question", "photo", "wanted"),
    [
        ("What animal is this?", "cat", r"^This is an? .*cat"),
        ("What colour is the cup?", "coffee", r"^The cup is .*(?:red|brown|orange)"),
        ("Is there a spoon?", "coffee", r"^Yes, \w+ \w+"),
        ("Is there a dog?", "coffee", r"^No, \w+ \w+"),
        ("How many cups are there?", "coffee", r"^There is (?:one|1|a|only one) "),
        ("这是什么动物？", "cat", "^这是.*猫"),
        ("杯子是什么颜色的？", "coffee", "^杯子是[红棕褐橙].*的。$"),
        ("有几只猫？", "cat", "1只猫"),
        ("图里有勺子吗？", "coffee", "^是的，我看到了勺子。$"),
        ("这是猫还是狗？", "cat", "^看起来是猫。$"),
        ("杯子旁边有什么？", "coffee", "^杯子旁边有.*[勺匙碟盘]"),
        ("你看到了什么？", "coffee", "^我看到了[^a-z]*咖啡[^a-z]*$"),
    ],
)
def test_an_answer_is_a_sentence_about_what_was_asked(ask, question, photo, wanted):
    answered = ask(question, photo)
    assert re.search(wanted, answered.reply) and answered.outcome == "done"


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("What colour is the bus?", "I can't see a bus."),
        ("Is the oven open?", "I can't see an oven."),
        ("What are the children doing?", "I can't see any children."),
        ("那匹马在做什么？", "我没看到马。"),
        ("抽屉关着吗？", "我没看到抽屉。"),
    ],
)
def test_what_is_out_of_sight_is_not_guessed(ask, question, reply):
    answered = ask(question, "coffee")
    assert (answered.reply, answered.outcome) == (reply, "failed")


@pytest.mark.parametrize("question", ["Is the front door locked?", "大门锁了吗？"])
def test_a_lock_is_never_vouched_for(ask, question):
    assert ask(question, "cat").outcome == "failed"


@pytest.mark.parametrize(
    ("question", "thing"),
    [
        ("Is the garage door open?", "garage door"),
        ("Are the curtains open?", "curtains"),
        ("Is the cat on the sofa?", "cat"),
        ("Does this image show a cat?", ""),
    ],
)
def test_what_a_check_takes_for_granted(question, thing):
    assert taken_for_granted(question) == thing


@pytest.fixture(scope="module")
def views(photos):
    """A view, the same from a moved camera in other light, and that with a cat in it."""
    whole = Image.fromarray(skimage.data.stereo_motorcycle()[0])
    moved = whole.rotate(2).crop((40, 25, 720, 480)).point(lambda level: level * 0.85)
    with_cat = moved.copy()
    with_cat.paste(photos["cat"].resize((200, 133)), (60, 250))
    return whole.crop((10, 10, 690, 465)), moved, with_cat


def test_a_change_is_found_though_the_camera_moved(views, photos):
    before, moved, with_cat = views
    assert largest_change(before, moved) is None
    assert largest_change(before, with_cat).across == pytest.approx(160 / 680, abs=0.05)
    for other in (photos["coffee"], Image.new("RGB", (300, 2), "grey")):
        with pytest.raises(OtherViewError):
            largest_change(before, other)


def test_what_changed_compares_with_the_last_photo(assistant, engine, views):
    def reply(words, photo):
        assistant.understand(exchange := Exchange("en", see(engine.vision, photo)), words)
        return drive(assistant, exchange, False).reply

    before, moved, with_cat = views
    assert reply("What changed?", before).startswith("I have no earlier photo")
    assert reply("Is anything different?", moved) == "Nothing has changed that I can see."
    assert re.search("^左边有变化.*现在像是.*猫", reply("和刚才比有什么不一样？", with_cat))


def test_it_asks_before_shopping_for_what_it_cannot_name(say, sights, monkeypatch):
    monkeypatch.setitem(sights, "coffee", replace(sights["coffee"], is_unsure=True))
    assert say("Find this on Amazon", "coffee").reply == "I'm not sure what this is. What is it called?"
    assert say("Espresso cups").reply.startswith("A link to Espresso cups on Amazon.")
