"""Answers from print. The details are given, so these hold whatever the adapter picks."""

import re
from datetime import datetime
from types import SimpleNamespace

import pytest
from hypothesis import given, settings, strategies as st

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.daemon.head_start import HeadStart
from bimac.models.layout import Line
from bimac.models.reading import Print
from bimac.models.scene import Scene
from bimac.skills import read_text
from bimac.skills.context import Context
from bimac.skills.shared import allergens
from bimac.skills.shared.fields import guidance
from bimac.skills.shared.glossary import glossed
from bimac.skills.shared.printed import PRINTED, from_print
from bimac.skills.shared.recipes import time_in
from bimac.skills.shared.writing import in_parts, with_lettering
from bimac.step import Arg, Outcome, Step
from bimac.store import clock
from bimac_bundle.evaluation import drawn_text
from support import drive

CEREAL = """Ingredients: rolled oats, sugar, roasted hazelnuts (8%), whey powder, cocoa butter, salt.
May contain sesame.
Typical values per 100g
Energy 410 kcal
of which sugars 12g
Best before 14 MAR 2026
Store in a cool, dry place.
Net weight 250 g
Made in Ireland"""
BISCUITS = """配料：小麦粉、白砂糖、植物油、鸡蛋、全脂乳粉、花生酱、乳化剂。
本生产线也加工含有大豆的产品。
净含量：200克
生产日期：2026年11月3日
保质期：9个月
客服电话：400-820-1234"""
PILLS = """Dosage:
Adults: take 1 or 2 tablets every 4 hours.
Do not take more than 6 tablets in 24 hours.
Keep out of reach of children.
May cause drowsiness.
LOT 4471 EXP 08/2028"""
RECEIPT = """CORNER CAFE
12 Mill Street, Leeds
03/04/2026
Latte 3.20
Cheese sandwich 5.50
Subtotal 8.70
Total VAT 1.74
TOTAL
£10.44
Cash 20.00
Change 9.56
Total 1.74
Saturday 9am-1pm
Sunday closed"""
RECIPES = """Tomato Soup
Heat the oil, add the onions and cook until soft.
Add the tomatoes and pour in the stock.
Simmer for twenty minutes, then blend.
Pancakes
Mix the flour with the eggs.
Add the milk slowly, and stir well.
Cook for 2 to 3 minutes.
Bread
Mix everything and leave it to rise.
Heat the oven to 220°C.
Bake for half an hour."""
PAGE = [f"This is sentence number {number} of a rather long letter." for number in range(1, 41)]
REASSURING = re.compile(r"(?i)\b(?:no|yes|safe|free)\b|不含|没有|安全")


def printed(text, **flaws):
    return Print(tuple(map(Line, text.splitlines())), **flaws)


@pytest.fixture
def answer(engine, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: datetime(2027, 1, 2))  # a Saturday
    monkeypatch.setattr(clock, "is_synchronised", lambda: True)

    def answer(text, kind, sought="", language="en", act=from_print, thing="", **flaws):
        scene = SimpleNamespace(
            print=printed(text, **flaws), has_print=bool(text), holds_secret=False, codes=[]
        )
        step = Step("answer", words=sought, details={"printed": Arg(kind), "sought": Arg(sought)})
        step.details["thing"] = Arg(thing)
        result = act(Context(step, language, scene, engine.lexicon, None, None, None))
        return result and result.reply[language]

    return answer


@pytest.mark.parametrize(
    ("text", "kind", "sought", "language", "opening"),
    [
        (
            CEREAL,
            "allergen",
            "nuts",
            "en",
            "The label lists hazelnuts. I count hazelnuts as nuts. It says, Ingr",
        ),
        (CEREAL, "allergen", "牛奶", "zh", "标签上写着含有乳清。乳清算牛奶。上面写着，Ingr"),
        (
            CEREAL,
            "allergen",
            "sesame",
            "en",
            "The label says it may contain sesame. It says, May contain sesame.",
        ),
        (
            CEREAL,
            "allergen",
            "peanuts",
            "en",
            "The label lists hazelnuts. I count hazelnuts as nuts. I didn't see pe",
        ),
        (CEREAL, "allergen", "", "en", "The label lists oats, hazelnuts and whey."),
        (CEREAL, "allergen", "vegan", "en", "The label lists whey."),
        (CEREAL, "ingredients", "糖", "zh", "标签上写着含有糖。"),
        (CEREAL, "ingredients", "mango", "en", "I didn't see mango in the part I could read. It says, Ingr"),
        (CEREAL, "ingredients", "", "en", f"It says, {CEREAL.splitlines()[0]}"),
        (
            CEREAL,
            "expiry",
            "",
            "zh",
            "日期是2026年3月14日。这个日期已经过了。上面写着，Best before 14 MAR 2026。",
        ),
        (
            CEREAL,
            "nutrition",
            "热量",
            "zh",
            "上面写着，Typical values per 100g. Energy 410 kcal。意思是：营养成分每100克。热量410千卡。",
        ),
        (CEREAL, "nutrition", "protein", "en", 'I didn\'t see anything about "protein"'),
        (CEREAL, "storage", "", "en", "It says, Store in a cool, dry place."),
        (CEREAL, "other", "产地", "zh", "产地是爱尔兰。上面写着，Made in Ireland。"),
        (
            "Made in a nut factory.\nProduce of Spain",
            "other",
            "生产",
            "zh",
            "产地是西班牙。上面写着，Produce",
        ),
        (
            "生产日期：2026年\n原产国：\n泰国",
            "other",
            "country",
            "en",
            "It is from Thailand. It says, 原产国",
        ),
        ("Original recipe\nMade in March\nGrown in Turkey", "other", "产地", "zh", "产地是土耳其。"),
        ("中国制造", "other", "made", "en", "It is from China."),
        ("Country of origin: Zxqv", "other", "country", "en", "It says, Country of origin: Zxqv."),
        (CEREAL, "other", "serial number", "en", "I didn't see anything about"),
        (CEREAL, "total", "", "en", "I didn't see the total in the part I could read."),
        (BISCUITS, "allergen", "nuts", "en", "The label lists peanuts. It says, 配料"),
        (BISCUITS, "allergen", "soy", "en", "The label says it may contain soy."),
        (BISCUITS, "expiry", "", "en", "That works out to about 3 August 2027. It says, 生产日期"),
        (BISCUITS, "date", "生产", "zh", "日期是2026年11月3日。"),
        (BISCUITS, "amount", "", "en", "It says, 净含量：200克。 That means: net content: 200 g."),
        (BISCUITS, "phone", "", "zh", "上面写着，客服电话：400-820-1234。"),
        (PILLS, "dose", "adult", "en", f"It says, {' '.join(PILLS.splitlines()[1:3])} If in doubt"),
        (PILLS, "expiry", "", "en", "The date is August 2028. It says,"),
        (PILLS, "other", "side effects", "en", "It says, May cause drowsiness."),
        (RECEIPT, "total", "", "en", "The total is £10.44. It says, TOTAL £10.44."),
        (RECEIPT, "price", "三明治", "zh", "上面写着，Cheese sandwich 5.50。"),
        (RECEIPT, "price", "soup", "en", 'I didn\'t see anything about "soup"'),
        (RECEIPT, "date", "", "en", "It says, 03/04/2026."),
        (RECEIPT, "expiry", "", "en", "I see a date, but can't tell if it is the expiry date."),
        (RECEIPT, "hours", "tomorrow", "en", "It says, Sunday closed."),
        (RECEIPT, "address", "", "en", "It says, 12 Mill Street, Leeds."),
        (RECEIPT, "brand", "", "en", "At the top it says, CORNER CAFE."),
        (
            "【成份】菊花、连翘。辅料为蔗糖。",
            "ingredients",
            "",
            "zh",
            "上面写着，【成份】菊花、连翘。辅料为蔗糖。",
        ),
        ("【成份】菊花、连翘。", "allergen", "nuts", "en", "I didn't see nuts"),
        ("", "dose", "", "en", "I can't see any print that I can read."),
    ],
)
def test_a_question_is_answered_from_the_print(answer, text, kind, sought, language, opening):
    assert answer(text, kind, sought, language).startswith(opening)


@pytest.mark.parametrize(
    ("deed", "dish", "language", "reply"),
    [
        ("simmer", "soup", "en", "It says, Simmer for twenty minutes, then blend."),
        ("cook", "pancakes", "en", "It says, Cook for 2 to 3 minutes."),
        ("煮", "汤", "zh", "写的时间是20分钟。上面写着，Simmer for twenty minutes, then blend。"),
        ("fry", "pancakes", "en", "I'm not sure that this is it. It says, Cook for 2 to 3 minutes."),
    ],
)
def test_a_recipe_gives_the_step_that_was_asked_about(answer, deed, dish, language, reply):
    assert answer(RECIPES, "directions", deed, language, thing=dish) == reply


@pytest.mark.parametrize(
    "step",
    ["Cook 10-15 minutes", "Cook ten to twelve minutes", "Roast 20 minutes per pound", "煮三四分钟", "Stir"],
)
def test_only_a_plain_time_is_put_into_the_other_language(step):
    assert not time_in(step).zh


def test_every_option_of_the_model_has_its_field():
    assert {*PRINTED.options} - {"", "allergen", "brand"} == guidance().fields.keys()


def test_what_is_not_for_the_print_is_left_to_the_vision_model(answer):
    assert [answer(CEREAL, ""), answer("", "other", "size"), answer("", "brand")] == [None] * 3


@pytest.mark.parametrize(
    ("text", "sought", "found"),
    [
        ("sugar, PEANUT5, a1monds", "nuts", ["peanuts", "almonds"]),
        ("sugar, roastedcashews, hazelnvts", "nuts", ["cashews", "hazelnuts"]),
        ("sugar, rnilk", "dairy", ["milk"]),
        ("No artificial colours, peanuts", "peanuts", ["peanuts"]),
        ("lactose free milk", "milk", ["milk"]),
        ("milk, free range eggs", "egg", ["egg"]),
        ("Not nut free", "nuts", ["nuts"]),
        ("白砂糖、花\n生、无水奶油", "花生", ["peanuts"]),
        ("白砂糖、无水奶油", "牛奶", ["cream"]),
        ("雞蛋", "鸡蛋", ["egg"]),
        ("nutmeg, coconut, butternut squash, water chestnuts. Nutrition", "nuts", []),
        ("cocoa butter, coconut milk, batter, 乳化剂", "milk", []),
        ("mustard", "egg", []),
        ("eggplant, 蛋白质", "egg", []),
        ("buckwheat flour. Gluten-free", "gluten", []),
        ("Contains no nuts or peanuts. 不含花生", "nuts", []),
    ],
)
def test_allergens_are_found_through_slips_and_not_in_look_alikes(text, sought, found):
    mentions = allergens.mentions(allergens.families_for(sought), text.splitlines())
    assert [each.name.en for each in mentions] == found


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Ingredients: rice, sugar, salt.\nNut free", "the part I could read|能看清的部分"),
        ("", "can't tell|无法判断"),
        ("CRUNCHY BAR\nNut free", "can't tell|无法判断"),
        ("Ingredients:", "can't tell|无法判断"),
        ("INGREDIENTS: farine, noisettes, sucre.", "can't tell|无法判断"),
        ("原材料名：小麦粉、アーモンド、砂糖", "can't tell|无法判断"),
    ],
)
def test_nothing_is_called_free_of_an_allergen(answer, text, said, language):
    reply = answer(text, "allergen", "nuts", language)
    assert re.search(said, reply) and not REASSURING.search(reply)


def test_doubtful_print_comes_with_advice_on_aiming(answer):
    assert "Aim further right" in answer(CEREAL, "allergen", "egg", cut_off=("right",))
    assert "Aim a little lower" in answer(PILLS, "dose", cut_off=("bottom",))
    assert "Come closer" in answer(RECEIPT, "total", is_small=True)
    assert "Move back" in answer(CEREAL, "", act=lambda it: read_text.act({}, it), cut_off=("left", "top"))


@pytest.mark.parametrize(
    ("line", "into", "meaning"),
    [
        ("Do not take more than 6 tablets in 24 hours.", "zh", "24小时内最多6片"),
        ("Take one or two tablets every 4 to 6 hours", "zh", "服1到2片，每4到6小时一次"),
        ("成人一次1片，一日三次。", "en", "adults 1 tablet at a time, 3 times a day"),
        ("Never take 2 tablets", "zh", ""),
        ("不要一次2片", "en", ""),
    ],
)
def test_a_line_is_translated_whole_or_not_at_all(line, into, meaning):
    assert glossed(line, into) == meaning


@pytest.mark.parametrize(
    ("passages", "lettering", "read"),
    [
        (["DEEP WATER", "DIVNG", "Bay 4"], "Deep water no diving", ["Deep water no diving", "Bay 4"]),
        (["NO DIVING"], "Diving", ["NO DIVING"]),
        (["Gate 22"], "Gate 23", ["Gate 22"]),
        (["EXIT"], "Welcome to the next city", ["EXIT"]),
    ],
)
def test_the_vision_model_may_mend_lettering_but_not_replace_it(passages, lettering, read):
    assert with_lettering(passages, lettering) == read


@settings(max_examples=30)
@given(st.lists(st.sampled_from(["word " * 20, "end. ", "很长的句子" * 9, "。", "3.50 "]), max_size=60))
def test_parts_lose_nothing_and_come_to_an_end(pieces):
    rest, said = (text := "".join(pieces)), ""
    while rest:
        part, rest = in_parts(rest)
        assert part
        said += part
    assert "".join(said.split()) == "".join(text.split())


@pytest.fixture
def carry_out(engine, home):
    """Each time with a new assistant, as each `ask` has."""

    def carry_out(skill, text="", codes=()):
        scene = Scene(None, SimpleNamespace(name="page", caption="A page."), engine.vision)
        vars(scene).update(reading=SimpleNamespace(finish=lambda: printed(text)), codes=list(codes))
        exchange = Exchange("en", scene if text else None, steps=[Step(skill)], keeps_photo=False)
        assistant = Assistant(engine, home)
        assistant.interpreter.learn_skills()
        return drive(assistant, exchange, False)

    return carry_out


def test_a_long_page_stops_at_a_sentence_and_goes_on(carry_out):
    assert carry_out("go_on").outcome is Outcome.FAILED
    replies = [carry_out("read_text", "\n".join(PAGE)).reply]
    carry_out("thanks")
    while replies[-1].endswith('letter. There is more. Say "go on" to hear it.'):
        replies.append(carry_out("go_on").reply)
    assert len(replies) == 3 and replies[-1].endswith("letter. That's the end.")
    assert re.findall(r"This is .*?\.", " ".join(replies)) == PAGE
    assert carry_out("go_on").reply.startswith("That was all I could see.")


def test_a_receipt_is_read_whole(carry_out):
    reply = carry_out("read_text", "Large tin of plum tomatoes 1.20\n" * 50 + "Total 60.00").reply
    assert reply.count("tomatoes") == 50 and reply.endswith("Total 60.00.")


def test_print_beside_a_password_is_not_stored(carry_out, home):
    assert "hunter2" in carry_out("read_text", "\n".join([*PAGE, "hunter2"]), ["WIFI:S:a;P:hunter2;;"]).reply
    assert "hunter2" not in repr(home.store.history.where())


@pytest.mark.skipif(not drawn_text.FONT.exists(), reason="fonts-noto-cjk is not installed")
@pytest.mark.parametrize("is_released", [False, True])
def test_print_is_read_during_the_hold_and_not_after_it(is_released):
    exchange, decider = Exchange("en"), SimpleNamespace(anticipate=lambda sight, pause: None)
    assistant = SimpleNamespace(
        look=lambda exchange, photo, *hooks: setattr(exchange, "scene", Scene(photo, None, None)),
        interpreter=SimpleNamespace(planner=SimpleNamespace(decider=decider)),
    )
    head_start, pauses = HeadStart(assistant, exchange, None), []
    if is_released:
        head_start.release(None, is_tap=False)
    head_start.look(drawn_text.label(["Best before 14 March 2031"]))
    assert exchange.scene.reading.finish(lambda: pauses.append(1)).passages == ["Best before 14 March 2031"]
    assert bool(pauses) == is_released
