"""Whatever the text, and whatever the model believes, the result is a valid call."""

import re

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from bimac.agent.deciding.constraints import slots
from bimac.agent.deciding.filling import Filler
from bimac.agent.deciding.routing import choose_route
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


def fill(skill, text, logits_for, photo):
    words = Words.of(text)
    scored = {slot.name: (slot, logits_for(slot, words)) for slot in slots(skill.slots, words)}
    with np.errstate(invalid="ignore"):
        return Filler(skill, words, scored, photo).step()


def pointing_at(**wanted):
    """Logits that are sure of the given words or option for each slot, and else of its first option."""

    def logits(slot, words):
        options = [
            each if isinstance(each, str) else words.quote(each)
            for each in map(slot.__getitem__, range(len(slot)))
        ]
        return np.array([30.0 * (each == wanted.get(slot.name, options[0])) for each in options])

    return logits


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
            assert value in argument.options or (argument.parser and (value == "" or abs(int(value)) <= 100))
        elif isinstance(argument, Number):
            found = {each.value for each in argument.parser(fold(text))}
            assert value in {"", argument.default, *found} or re.fullmatch(r"\d\d:\d\d", value)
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
        assert choose_route(list(SKILLS.values()), wild_logits(rng, len(SKILLS))).skill in SKILLS.values()


@pytest.mark.parametrize(
    ("skill", "text", "name", "pointed", "value"),
    [
        ("set_timer", "time an hour and a quarter", "seconds", "an hour", 4500),
        (
            "set_reminder",
            "on the second Tuesday of every month",
            "repeat",
            "second Tuesday of every month",
            "",
        ),
        (
            "send_email",
            "to ivy lane at example dot org",
            "recipient_email",
            "ivy lane at example dot org",
            "",
        ),
        ("instacart_shopping", "两三个苹果", "number_of_order", "两三", ""),
    ],
)
def test_a_value_is_read_whole_or_not_at_all(skill, text, name, pointed, value):
    assert fill(SKILLS[skill], text, pointing_at(**{name: pointed}), None).values[name] == value


def test_a_number_inside_a_message_is_never_its_recipient():
    sure = pointing_at(message_content="ring 5550104477 soon", phone_number="5550104477")

    def logits(slot, words):
        return sure(slot, words) / (3 if slot.name == "phone_number" else 1)

    call = fill(SKILLS["send_text_message"], "say ring 5550104477 soon", logits, None)
    assert call.values == {"message_content": "ring 5550104477 soon", "phone_number": ""}


@pytest.mark.parametrize(
    ("referent", "query"),
    [
        ("this tower", f"the age of {SEEN}"),
        ("implied", f"{SEEN} the age of this tower"),
        ("unsaid", "the age of this tower"),
    ],
)
def test_a_query_names_what_was_seen(referent, query):
    pointing = pointing_at(this=referent, search_query="the age of this tower")
    call = fill(SKILLS["google_search"], "Look up the age of this tower.", pointing, see)
    assert call.values == {"search_query": query}
