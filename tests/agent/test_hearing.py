"""What is heard poorly is asked about, through the real decider."""

import math

import pytest

from bimac.agent.exchange import Exchange
from bimac.models.transcript import Transcript


def heard(text, unclear="", odds=0.25):
    """Each character is certain, but for the first of `unclear`. With none, that is the end of the text."""
    log_odds = [0.0] * (len(text) + 1)
    log_odds[text.index(unclear) if unclear else -1] = math.log(odds)
    return Transcript(text, tuple(log_odds))


def test_doubt_lowers_the_one_confidence(assistant):
    def decision(odds):
        assistant.decide(
            exchange := Exchange("en"), heard("Set a timer for fifteen minutes.", "fifteen", odds)
        )
        return exchange.decision()

    sure, fair, poor = map(decision, (1, 0.7, 0.25))
    assert sure["confidence"] > fair["confidence"] > 0.6 > poor["confidence"]
    assert "asks" not in fair and poor["asks"]


@pytest.mark.parametrize(
    ("text", "unclear", "question", "yes"),
    [
        (
            "Set a timer for fifteen minutes.",
            "fifteen",
            "Did you say: Set a timer for fifteen minutes?",
            "Yes",
        ),
        ("定一个十五分钟的计时器", "五", "你说的是：定一个十五分钟的计时器吗？", "对"),
    ],
)
def test_an_unclear_value_waits_for_a_yes(say, home, text, unclear, question, yes):
    assert say(heard(text, unclear)).reply == question
    assert not home.store.timers.where()
    say(yes)
    assert [timer.seconds for timer in home.store.timers.where()] == [900]


def test_doubt_about_a_word_that_does_not_matter_asks_nothing(say):
    assert say(heard("Please set a timer for ten minutes.", "Please")).outcome == "done"


@pytest.mark.parametrize(
    ("text", "unclear", "again", "number"),
    [
        ("Text 2025550100 that I am late.", "00", "2025550101", "2025550101"),
        ("Text 2025550100 that I am late.", "55", "It's 2025550101.", "2025550101"),
        ("给13800138000发短信说我到了", "80", "13900138000", "13900138000"),
    ],
)
def test_an_unclear_number_is_asked_for_again_and_not_read_back(say, text, unclear, again, number):
    asked = say(heard(text, unclear))
    assert asked.decision()["asks"] and not any(map(str.isdigit, asked.reply))
    assert number in say(heard(again, odds=1)).reply


def test_a_number_that_cannot_be_right_is_in_doubt_however_clear_it_sounded(say):
    asked = say(heard("给138001380000发短信说我到了", odds=1))
    assert asked.decision()["asks"] and asked.reply.startswith("我听到的号码是12位")


def test_an_unclear_address_is_asked_for_again(say):
    assert "address" in say(heard("Email robin@example.org that I am late.", "robin")).reply
    assert "robyn@example.org" in say("robyn at example dot org").reply


def test_slight_doubt_is_forgiven_an_address_but_not_a_number(say):
    assert "robin@example.org" in say(heard("Email robin@example.org that I am late.", "robin", 0.55)).reply
    assert "again" in say(heard("Text 2025550100 that I am late.", "55", 0.55)).reply


def test_stopping_is_never_doubted(say):
    assert not say(heard("Stop.", "Stop", 0.05)).decision().get("asks")


def test_hearing_knows_the_owners_lists_and_timers(say, home):
    home.store.lists.add("camping", ["pegs"])
    say("Set a risotto timer for ten minutes")
    assert {"camping", "risotto"} <= set(home.names())
