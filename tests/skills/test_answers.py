"""Questions about the photo, through the real models."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import skimage.data
from PIL import Image

from bimac.agent.exchange import Exchange
from bimac.media.changes import OtherViewError, largest_change
from bimac.models.scene import see
from bimac.skills import what_changed
from bimac.skills.shared.chinese_answers import ChineseAnswers
from bimac.skills.shared.conditions import taken_for_granted
from bimac.skills.shared.english_answers import things_at
from bimac.skills.shared.inquiry import Inquiry
from bimac.skills.shared.writing import misquotes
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


@pytest.mark.parametrize(
    ("thing", "relation", "words", "said", "inside", "named"),
    [
        ("bag", "in", "包里有什么", "a wallet.", -3, ""),
        ("", "", "What's in this box?", "a toy.", -3, ""),
        ("box", "", "What's in the box?", "fruit in the box.", 0, "fruit"),
        ("room", "in", "房间里有什么", "a bed and a lamp in the room.", -3, "a bed and a lamp"),
        ("bag", "on", "包上有什么", "a sticker on the bag.", -3, "a sticker"),
        ("laptop", "next_to", "笔记本旁边有什么", "a black laptop on the desk.", 0, ""),
        ("table", "under", "桌子下面有什么", "nothing under the table.", 0, ""),
    ],
)
def test_a_thing_is_neither_seen_into_when_shut_nor_beside_itself(
    thing, relation, words, said, inside, named
):
    vision = SimpleNamespace(odds_of_yes=lambda image, question: inside if "inside" in question else 5)
    photo = SimpleNamespace(vision=vision, sight=SimpleNamespace(image=None))
    context = SimpleNamespace(photo=photo, request=words)
    assert things_at(said, Inquiry("at", thing, "", "", relation, ""), context) == named


@pytest.mark.parametrize(
    ("words", "thing", "relation"),
    [("碗裡有什麼", "碗", "in"), ("桌子的左边是什么", "桌子", "left_of"), ("猫在做什么", "猫", "")],
)
def test_a_place_is_read_to_its_end(words, thing, relation):
    context = SimpleNamespace(request=words, detail=lambda name: {"thing": thing}.get(name, ""))
    assert Inquiry.of(context).relation == relation


@pytest.mark.parametrize(
    ("answer", "is_made_up"),
    [
        ('It means "Thank you for your help".', True),
        ('It says "keep out" and "Danger', True),
        ('It says "Keep out!" in red, and "小心".', False),
        ("It is red.", False),
    ],
)
def test_the_model_may_quote_only_what_is_printed(answer, is_made_up):
    scene = SimpleNamespace(has_print=True, print=SimpleNamespace(passages=["KEEP OUT", "小心地滑"]))
    assert misquotes(answer, scene) is is_made_up


def test_half_a_question_is_not_put_to_the_model():
    asked = ChineseAnswers(Inquiry("object", "宝宝", "", "", "", ""), SimpleNamespace(lexicon=None))
    assert asked.in_english("baby") is None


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
    change = largest_change(before, with_cat)
    assert change.across == pytest.approx(160 / 680, abs=0.05)
    assert change.before.size == change.after.size == pytest.approx((200, 200), abs=30)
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


@pytest.mark.parametrize(
    ("before", "after", "names"),
    [
        ({"bathtub": 0}, {"teapot": 0}, [[], ["teapot"]]),
        ({"apples": 0}, {"bananas": 0}, [["apples"], ["bananas"]]),
        ({"mug": 0.2, "cup": 0.1, "vase": 0}, {"floor": 3}, [["mug", "cup"], []]),
        ({"door": 0.2, "window": 0.1, "vase": 0}, {"door": 0}, [[], []]),
    ],
)
def test_the_background_is_never_named_as_the_change(engine, monkeypatch, before, after, names):
    classifier = engine.vision.classifier
    monkeypatch.setattr(
        classifier,
        "log_odds",
        lambda part: np.float32([part.get(each.en, -30) for each in classifier.entries]),
    )
    assert what_changed._names((before, after), classifier) == names


@pytest.mark.parametrize(
    ("odds", "reply"),
    [
        (5, "It looks locked. I can see a padlock on it."),
        (0, "I can't tell from a photo whether it is locked."),
    ],
)
def test_a_padlock_is_the_only_lock_that_it_sees(ask, engine, monkeypatch, odds, reply):
    monkeypatch.setattr(engine.vision, "odds_of_yes", lambda image, asked: odds if "padlock" in asked else 5)
    assert ask("Is the shed locked?", "coffee").reply == reply


def test_a_state_and_its_opposite_never_both_get_a_yes(engine, sights):
    on, off = (
        engine.vision.odds_of_yes(sights["coffee"].image, f"Is the light {each}?") for each in ("on", "off")
    )
    assert min(on, off) <= 0


def test_it_asks_before_shopping_for_what_it_cannot_name(say, sights, monkeypatch):
    monkeypatch.setitem(sights, "coffee", replace(sights["coffee"], is_unsure=True))
    assert say("Find this on Amazon", "coffee").reply == "I'm not sure what this is. What is it called?"
    assert say("Espresso cups").reply.startswith("A link to Espresso cups on Amazon.")
