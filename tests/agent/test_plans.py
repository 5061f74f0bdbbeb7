"""Requests of several steps."""

import pytest
from hypothesis import given, strategies as st

from bimac.agent.deciding.constraints import joint_slot
from bimac.hardware.light import Pattern
from bimac.parsing.words import Span, Words
from bimac.store.contacts import Contact
from servers import Gateway
from support import eventually

TIMER = "set_timer", {"seconds": 60}


def skills_of(done):
    return [step["skill"] for step in done.steps]


@pytest.fixture
def texts(home, web):
    home.settings.change((gateway := Gateway(web)).settings)
    home.store.contacts.add_all([Contact("Sam", "", "phone", "5550104477")])
    return gateway.bodies


@pytest.mark.parametrize(
    ("request_", "steps"),
    [
        ("Buy two bags of lemons and text Sam that I did", ["instacart_shopping", "send_text_message"]),
        ("查一下它的历史，然后发邮件给小王", ["google_search", "send_email"]),
        (
            "Turn off the lights, set a timer for an hour, then tell me the time",
            ["home_control", "set_timer", "tell_time"],
        ),
        ("Text Sam when the door opens", ["watch", "send_text_message"]),
        ("门开了就给妈妈发短信", ["watch", "send_text_message"]),
        ("Message Ana saying get some bread and switch off the heating", ["send_text_message"]),
        ("Put eggs on the shopping list and wake me at six", ["add_to_list", "set_reminder"]),
        ("取消计时器，然后告诉我明天的天气", ["cancel_timer", "weather"]),
        ("Buy salt and pepper", ["instacart_shopping"]),
        ("Buy and deliver a pizza to 8 Mill Lane", ["doordash_order"]),
        ("Text Sam that I'm late and the shop is shut", ["send_text_message"]),
        ("Set a timer for an hour and ten minutes", ["set_timer"]),
    ],
)
def test_a_request_is_cut_into_its_steps_and_no_further(planner, sights, request_, steps):
    assert [step.skill for step in planner.plan(request_, sights["coffee"])] == steps


def test_one_step_with_a_joint_takes_no_more_passes(planner, engine):
    before = engine.model.passes
    planner.plan("Buy some salt and pepper", None)
    assert engine.model.passes - before == 3  # with no photo, the opening takes one


def test_a_later_step_reads_back_and_sends_the_earlier_result(ask, texts):
    done = ask("What time is it? Then text it to Sam")
    (sent,) = texts()
    assert sent.startswith("It's ") and done.reply.count(sent) == 2
    assert (done.skill, done.args, done.steps[1]["args"]["message_content"]) == (
        "tell_time",
        {"place": "", "date": ""},
        sent,
    )


def test_i_did_becomes_what_is_true(ask, texts):
    done = ask("Buy two bags of lemons and text Sam that I did")
    assert texts() == ["I have a link to lemons on Instacart, but have not ordered yet. Quantity: 2."]
    assert (done.outcome, done.link) == ("handed_off", "https://www.instacart.com/store/s?k=lemons")


def test_a_step_that_cannot_run_is_reported_before_anything_starts(ask, home):
    done = ask("Set a timer for five minutes and turn off the kitchen light")
    assert (done.outcome, home.store.timers.where()) == ("failed", [])
    assert done.reply.startswith('About "turn off the kitchen light": I can\'t control your home')
    assert done.reply.endswith("Not done: Set a timer for five minutes; turn off the kitchen light.")


def test_no_result_is_not_sent(ask, texts):
    done = ask("Search the web for the Suez Canal, then text the answer to Sam")
    assert (done.outcome, texts()) == ("failed", [])
    assert "nothing to pass on" in done.reply


def test_each_outward_step_has_its_own_tap(device):
    device.reach_confirmation("Sam, then Ana")
    device.tap()
    eventually(lambda: len(device.said) == 3 and device.light.shown[-1] is Pattern.CONFIRM)
    assert (device.sent, device.said[-1]) == (["Sam"], "A text to Ana: hi. Tap to confirm.")
    device.tap()
    assert (device.finished().outcome, device.sent) == ("done", ["Sam", "Ana"])


def test_a_failure_stops_the_plan_and_says_what_was_and_was_not_done(device, home):
    device.calls = {"find it": ("recall", {"query": "keys"}), "time it": TIMER}
    device.say("tell_time, then find it, then time it")
    exchange = device.finished()
    assert (exchange.outcome, home.store.timers.where()) == ("failed", [])
    assert (
        device.said[-1] == "You have no notes yet. Done before that: tell_time. Not done: find it; time it."
    )


def test_a_tap_between_steps_stops_the_rest(device, home):
    device.calls, device.sentence_seconds = {"time it": TIMER}, 60
    device.say("tell_time, then time it")
    eventually(lambda: device.speaker.played)
    device.tap()
    assert (device.finished().outcome, home.store.timers.where()) == ("cancelled", [])


def test_a_missing_argument_is_asked_for_first(device, home):
    device.calls = {"time it": ("set_timer", {"seconds": ""}), "two minutes": ("none", {})}
    device.say("tell_time, then time it")
    assert device.finished().reply == 'About "time it": For how long?'
    device.say("two minutes")
    assert device.finished().reply.startswith("It's ")
    assert [timer.seconds for timer in home.store.timers.where()] == [120]


def test_five_steps_are_refused(device):
    device.say(", then ".join(["tell_time"] * 5))
    assert device.finished().reply.startswith("I can take 4 steps at most.")


PIECES = [
    "and",
    "then",
    ",",
    ".",
    " ",
    "  ",
    "when",
    "然后",
    "再",
    "，",
    "买",
    "sam",
    "a@b.co",
    "3.5",
    "'",
    "​",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_a_joint_leaves_words_on_both_sides(text):
    words = Words.of(text)
    for start, end in joint_slot(words).spans.tolist():
        before, after = words.quote(Span(0, start)), words.quote(Span(end, len(words)))
        assert before in text and after in text and len(before) + len(after) <= len(text)
        assert len(Words.of(before)) and len(Words.of(after))


@pytest.mark.parametrize("words", ["it's raining", "that I did"])
def test_dictated_words_get_no_earlier_answer_added(ask, texts, words):
    ask("Remember that the key is in the jar")
    ask(f"Where did I put the key, then text Sam {words}")
    assert texts() == [words.removeprefix("that ")]
