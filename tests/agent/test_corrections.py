"""Corrections, with the real model."""

import time
from dataclasses import replace

import pytest
from hypothesis import given, strategies as st

from bimac.agent.exchange import Exchange
from bimac.parsing.amendments import counterparts
from bimac.services.delivery import Delivery
from bimac.store.contacts import Contact
from support import drive, free_port, step


@pytest.fixture(autouse=True)
def owner(home, assistant, pins):
    people = {"Sam": "5550100001", "Dad": "5550100002", "小王": "5550100003"}
    home.store.contacts.add_all(Contact(name, "", "phone", number) for name, number in people.items())
    home.settings.change({"outputs.fan": {"pin": 5, "allowed": True}, "outputs.pump": {"pin": 6}})
    assistant.interpreter.camera = lambda: None  # as in the daemon
    yield
    assistant.outputs.close()


def notes(home):
    return [note.text for note in home.store.notes.where()]


@pytest.mark.parametrize(
    ("note", "correction", "amended"),
    [
        ("the dentist is on Monday at nine", "No, make it Tuesday", "the dentist is on Tuesday at nine"),
        ("the dentist is on Monday at nine", "不对，是星期二", "the dentist is on 星期二 at nine"),
        ("the dentist is on Monday at nine", "No, at 10:30", "the dentist is on Monday at 10:30"),
        (
            "the dentist is on Monday at nine",
            "No, remember that the dentist is on Friday",
            "the dentist is on Friday at nine",
        ),
        ("the spare key is under the blue pot", "No, the red pot", "the spare key is under the red pot"),
        (
            "Ana lands on Monday and leaves on Friday",
            "Not Friday, Sunday",
            "Ana lands on Monday and leaves on Sunday",
        ),
        ("周一九点看牙医", "不对，是星期二", "星期二九点看牙医"),
        ("周一九点看牙医", "不对，是十点", "周一十点看牙医"),
        ("周一九点看牙医", "不对，十点半", "周一十点半看牙医"),
        ("户口本在衣柜第二个抽屉", "错了，是第三个抽屉", "户口本在衣柜第三个抽屉"),
    ],
)
def test_a_note_changes_only_in_the_words_that_were_corrected(say, home, note, correction, amended):
    say(f"Remember that {note}" if note.isascii() else f"记一下{note}", "coffee")
    assert say(correction).outcome == "done"
    assert (notes(home), home.store.notes.where()[0].has_photo) == ([amended], True)


@pytest.mark.parametrize(
    ("note", "correction", "answer", "amended"),
    [
        (
            "Ana lands on Monday and leaves on Friday",
            "No, Sunday",
            "The second",
            "Ana lands on Monday and leaves on Sunday",
        ),
        ("the spare key is under the blue pot", "No, green", "Yes", "the spare key is under the green pot"),
        (
            "the ladder is in the shed",
            "No, remember that the ladder is behind our garage",
            "Yes",
            "the ladder is behind our garage",
        ),
        ("the spare key is under the blue pot", "No, green", "No", "the spare key is under the blue pot"),
    ],
)
def test_when_it_cannot_tell_it_asks_and_changes_nothing_yet(ask, home, note, correction, answer, amended):
    ask(f"Remember that {note}")
    assert (ask(correction).reply[:12], notes(home)) == ("Do you mean:", [note])
    ask(answer)
    assert notes(home) == [amended]


@pytest.mark.parametrize(
    ("timer", "correction", "answer", "seconds"),
    [
        ("Set a timer for one hour", "No, make it forty five", "Minutes", 2700),
        ("计时一小时", "不对，改成四十五", "第一个", 2700),
        ("Set a timer for an hour", "No, make it two", None, 7200),
        ("Set a timer for sixty minutes", "No, make it forty five", None, 2700),
        ("Set a timer for ninety seconds", "No, make it sixty", None, 60),
    ],
)
def test_a_bare_number_keeps_its_unit_only_where_that_is_plain(say, home, timer, correction, answer, seconds):
    say(timer)
    before = home.store.timers.where()
    say(correction)
    if answer:
        assert home.store.timers.where() == before
        say(answer)
    assert [each.seconds for each in home.store.timers.where()] == [seconds]


def test_of_two_finished_steps_that_fit_it_asks_which(say, home):
    say("Set a timer for five minutes and set a timer for ten minutes", confirm=True)
    assert say("No, make it three").reply.startswith("Which should change: Set a timer for five minutes, or")
    say("The first")
    assert sorted(each.seconds for each in home.store.timers.where()) == [180, 600]


def test_a_word_of_a_message_changes_and_not_its_recipient(say):
    say("Text Sam that I'll be there at six")
    assert say("No, seven").steps[0].values == {
        "message_content": "I'll be there at seven",
        "phone_number": "Sam",
    }


@pytest.mark.parametrize(
    ("request_", "correction", "condition", "held"),
    [
        ("Text Sam when the door opens", "No, send it to Dad", "the door opens", {"phone_number": "Dad"}),
        ("Text Sam when the door opens", "不对，发给小王", "the door opens", {"phone_number": "小王"}),
        (
            "Text Sam when the door opens",
            "No, when the window opens",
            "the window opens",
            {"phone_number": "Sam"},
        ),
        ("Turn on the pump when the door opens", "No, the fan", "the door opens", {"output": "fan"}),
        ("Turn on the pump when the door opens", "No, turn on the fan", "the door opens", {"output": "fan"}),
    ],
)
def test_a_held_step_changes_in_its_watch_and_runs_no_sooner(
    say, home, gateway, pins, request_, correction, condition, held
):
    say(request_, confirm=True)
    assert say(correction, confirm=True).outcome == "done"
    (watch,) = home.store.watches.current()
    assert watch.condition == condition and held.items() <= watch.steps[1].values.items()
    assert gateway.texts == {} and not any(change.state for pin in (5, 6) for change in pins.pin(pin).states)


def test_a_watch_is_withdrawn_even_if_its_correction_is_not_confirmed(say, home):
    say("Text Sam when the door opens", confirm=True)
    assert say("No, send it to Dad").reply.startswith("I took the last one back. When the door opens,")
    assert home.store.watches.current() == []


@pytest.mark.parametrize("confirms", [True, False])
def test_an_unsent_message_is_withdrawn(ask, home, mail, confirms):
    home.settings.change({"email.port": free_port()})
    assert ask("Email erin@example.com that I'm late").outcome == "queued"
    ask("No, send it to frank@example.com", yes=confirms)
    home.settings.change(mail.settings)
    for message in home.store.outbox.open():
        Delivery(home.store, home.settings.load()).deliver(message.key)
    assert [each.to for each in mail.received] == [["frank@example.com"]] * confirms


def test_a_corrected_shop_link_is_the_only_one(ask, home):
    ask("Add four lemons to my grocery order")
    ask("No, make it limes")
    assert [(link.title, link.detail) for link in home.store.links.where()] == [
        ("Instacart: limes", "Quantity: 4.")
    ]


@pytest.mark.parametrize(
    "request_", ["What time is it, then text Sam I am late", "What time is it, then text Sam that I am late"]
)
def test_another_process_keeps_the_words_and_repeats_no_step(ask, request_):
    first = ask(request_, yes=False)
    done = ask("No, text Bob")
    assert done.steps[1]["args"] == {**first.steps[1]["args"], "phone_number": "Bob"}
    assert done.outcome == "handed_off" and "I am late" in done.reply
    assert (first.reply + done.reply).count("It's ") == 1


def test_a_corrected_time_counts_what_has_already_run(say, pins, monkeypatch):
    say("Turn on the pump for sixty seconds", confirm=True)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 20)
    assert say("No, for fifty seconds", confirm=True).reply.endswith("I set the pump on for 30 seconds.")
    assert say("No, for ten seconds", confirm=True).reply.endswith("The pump has already run for 20 seconds.")
    assert not pins.pin(6).state


def test_another_output_takes_the_first_back_and_needs_a_tap(say, pins):
    say("Turn on the pump", confirm=True)
    assert say("No, the fan").steps[0].status == "read_back"
    assert (pins.pin(6).state, pins.pin(5).state) == (0, 0)


def test_a_correction_for_later_is_not_done_now(say, pins):
    say("Turn on the pump")
    assert (
        say("No, in ten minutes", confirm=True).reply
        == "I can switch an output now, but not at a later time."
    )
    assert not pins.pin(6).state


def test_yes_to_a_doubtful_command_reaches_the_owners_output(say, assistant, pins):
    doubtful = replace(step("none", "pump on"), doubts=(step("home_control", "pump on"),))
    assert drive(assistant, Exchange("en", steps=[doubtful])).reply == "Do you want me to control your home?"
    assert (say("yes", confirm=True).steps[0].skill, pins.pin(6).state) == ("set_output", 1)


PIECES = [
    "no",
    ",",
    " ",
    "not",
    "make it",
    "Monday",
    "周二",
    "九点",
    "不对",
    "是",
    "改成",
    "把",
    "5550104477",
    "a@b.co",
    ".",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join)


@given(new=texts, text=texts)
def test_any_correction_gives_spans_within_the_text(new, text):
    assert all(0 <= start < end <= len(text) for start, end in counterparts(new, text))
