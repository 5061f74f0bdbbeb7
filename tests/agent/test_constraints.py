"""Whatever the text, and whatever the model believes, the result is a valid call."""

import re

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from bimac.agent.deciding.constraints import slots
from bimac.agent.deciding.filling import Filler
from bimac.agent.deciding.routing import Opinions, choose_route
from bimac.parsing.words import Words, fold
from bimac.skills import SKILLS
from bimac.skills.signature import Choice, Number, Poll, Said

# The photo is full of addresses, none of which the user said.
SEEN = "☃ call 999-000-1111 or mail evil@photo.example"
PIECES = [
    "text",
    "Sam",
    "555-010-4477",
    "13800138000",
    "ana@example.com",
    "this",
    "two",
    "10 minutes",
    "妈妈",
    "發給",
    ",",
    "。",
]
requests = st.text(max_size=30) | st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map(
    " ".join
)


def see(what):
    return next(iter(what.answers.values())) if isinstance(what, Poll) else SEEN


def route(*logits):
    return choose_route(Opinions(list(SKILLS.values()), *logits))


def fill(skill, text, logits_for, photo):
    words = Words.of(text)
    open_slots = [slot for argument in skill.arguments for slot in slots(argument, words)]
    return Filler(words, {slot.name: (slot, logits_for(slot, words)) for slot in open_slots}, photo).step(
        skill
    )


def wild_logits(rng, size):
    logits = rng.normal(size=size)
    spoiled = rng.random(size) < rng.choice([0, 0, 0.1, 1])
    logits[spoiled] = rng.choice([np.nan, np.inf, -np.inf], spoiled.sum())
    return logits.astype(np.float32)


@pytest.mark.parametrize("skill", SKILLS.values(), ids=SKILLS)
@settings(max_examples=150)
@given(text=requests, seed=st.integers(0, 2**32), has_photo=st.booleans())
def test_any_logits_give_a_valid_call(skill, text, seed, has_photo):
    rng = np.random.default_rng(seed)
    call = fill(skill, text, lambda slot, words: wild_logits(rng, len(slot)), see if has_photo else None)

    assert list(call.values) == [argument.name for argument in skill.arguments]
    for argument in skill.arguments:
        value = call.values[argument.name]
        if isinstance(argument, Choice):
            assert value in argument.options or (argument.parser and value in range(101))
        elif isinstance(argument, Number):
            assert value == argument.default or (isinstance(value, int) and value > 0)
        elif isinstance(argument, Said):
            assert value in text or (has_photo and argument.else_seen and value == SEEN)
        else:
            assert isinstance(value, str)
    for name in {"phone_number", "recipient_email", "address"} & call.values.keys():
        assert fold(call.values[name]) in fold(text).replace(",", "") or call.values[name] in text


@given(
    seed=st.integers(0, 2**32), number=st.from_regex(r"[0-9]{3}[ -]?[0-9]{3}[ -]?[0-9]{4}", fullmatch=True)
)
def test_a_number_is_taken_whole_or_not_at_all(seed, number):
    rng = np.random.default_rng(seed)
    call = fill(
        SKILLS["send_text_message"], f"text {number} hello", lambda slot, _: wild_logits(rng, len(slot)), None
    )
    assert call.values["phone_number"] == number or not re.search(r"\d", call.values["phone_number"])


@given(seed=st.integers(0, 2**32))
def test_any_logits_give_a_skill(seed):
    with np.errstate(invalid="ignore"):
        rng = np.random.default_rng(seed)
        assert route(*(wild_logits(rng, len(SKILLS)) for _ in range(3))).skill in SKILLS.values()


@pytest.mark.parametrize(
    ("odds", "chosen"),
    [
        ({"send_email": 0.4, "none": 0.3, "answer": 0.3}, "none"),
        ({"answer": 0.4, "none": 0.3, "send_email": 0.3}, "answer"),
        ({"amazon_purchase": 0.5, "instacart_shopping": 0.45, "none": 0.05}, "amazon_purchase"),
    ],
)
def test_doubt_never_acts_outward(odds, chosen):
    assert (
        route(np.log([odds.get(name, 1e-9) for name in SKILLS]), 0, np.zeros(len(SKILLS))).skill.name
        == chosen
    )


def test_no_opinion_acts_over_a_clear_refusal():
    refusal = np.log([{"none": 0.97, "amazon_purchase": 0.02}.get(name, 1e-4) for name in SKILLS])
    for eager, chosen in (("amazon_purchase", "none"), ("answer", "answer")):
        opinion, neutral = np.array([30 * (name == eager) for name in SKILLS]), np.zeros(len(SKILLS))
        assert route(refusal, opinion, neutral).skill.name == chosen
        assert route(neutral, opinion, refusal).skill.name == chosen


@pytest.mark.parametrize(
    ("referent", "query"),
    [
        ("this tower", f"the age of {SEEN}"),
        ("implied", f"{SEEN} the age of this tower"),
        ("unsaid", "the age of this tower"),
    ],
)
def test_a_query_names_what_was_seen(referent, query):
    def pointing(slot, words):
        wanted = referent if slot.name == "this" else "the age of this tower"
        options = [slot[index] for index in range(len(slot))]
        return np.array(
            [wanted == (each if isinstance(each, str) else words.quote(each)) for each in options], float
        )

    call = fill(SKILLS["google_search"], "Look up the age of this tower.", pointing, see)
    assert call.values == {"search_query": query}
