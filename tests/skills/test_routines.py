import html
import re

import pytest

from bimac.agent.assistant import Assistant
from bimac.agent.home import Home
from bimac.daemon.replay import replay
from bimac.step import Arg, Source, Step
from support import step

STEPS = [
    step("set_timer", "Set a timer for four minutes"),
    step("amazon_purchase", "Buy this on Amazon"),
]


@pytest.fixture
def breakfast(home):
    home.store.routines.save("breakfast", STEPS)
    home.store.routines.save("walk the dog", [step("", "What time is it")])


def test_a_routine_survives_a_restart_and_still_confirms(engine, home, photos):
    def press(assistant, words, photo, confirm):
        return replay(assistant, [photos[photo]], engine.voice.recite(words), confirm=confirm)[0]

    before = Assistant(engine, home)
    assert (
        press(before, "Set a timer for 4 minutes and buy this on Amazon.", "coffee", True).outcome
        == "handed_off"
    )
    assert press(before, "Save that as breakfast.", "coffee", False).outcome == "done"
    again = press(Assistant(engine, Home(home.folder)), "Run my breakfast routine.", "cat", True)
    assert [each.skill for each in again.steps] == ["run_routine", "set_timer", "amazon_purchase"]
    assert "Tap to confirm" in again.reply
    assert (len(home.store.timers.where()), home.store.links.where()[0].title) == (2, "Amazon: cat")


@pytest.mark.parametrize(
    "words", ["Run breakfast", "Breakfast!", "Run my morning meal routine", "执行早餐流程"]
)
def test_it_is_found_by_name_or_meaning(ask, home, breakfast, words):
    assert ask(words, "cat", yes=False).outcome == "cancelled"
    assert (len(home.store.timers.where()), home.store.links.where()) == (1, [])


@pytest.mark.parametrize("words", ["Run my tax return routine", "Don't run breakfast"])
def test_other_words_run_nothing(ask, home, breakfast, words):
    assert ask(words, "cat").outcome in ("failed", "not_understood")
    assert home.store.timers.where() == []


def test_it_can_be_a_step_of_a_plan_that_is_saved_in_turn(ask, home, breakfast):
    ask("Run my breakfast routine and then tell me the time", "cat")
    ask("Save that as morning")
    saved = [step(each.skill, each.words) for each in home.store.routines.where()[0].steps]
    assert saved == [*STEPS, step("tell_time", "tell me the time")]


def test_only_what_worked_is_saved_and_a_correction_with_it(ask, home):
    ask("Add four lemons to my grocery order", yes=False)
    assert ask("Save that as lemons").outcome == "failed"
    ask("No, make it six")
    ask("Save that as lemons")
    assert ask("Run my lemons routine").steps[1]["args"] == {"product_name": "lemons", "number_of_order": 6}


def test_an_earlier_result_is_not_saved_as_the_owners_own_words(ask, home):
    assert ask("What time is it? Then text it to Sam").outcome == "handed_off"
    ask("Save that as clock")
    assert [each.values for each in home.store.routines.where()[0].steps] == [{}, {"phone_number": "Sam"}]


def test_replacing_one_needs_a_tap(ask, home, breakfast):
    ask("What time is it?")
    assert ask("Save that as breakfast", yes=False).outcome == "cancelled"
    assert home.store.routines.where("name = 'breakfast'")[0].steps == STEPS


def test_one_that_runs_itself_does_nothing(ask, home):
    home.store.routines.save("loop", [STEPS[0], step("", "Run my loop routine")])
    assert ask("Run my loop routine").reply.startswith(
        'About "Run my loop routine": The routine loop would run itself.'
    )
    assert home.store.timers.where() == []


def test_it_is_edited_and_deleted_on_the_page(ask, home, breakfast, phone):
    form = {"csrf": phone.csrf}
    steps = "Set a timer for four minutes\r\n\r\n 计时两分钟 \r\n"
    for name, lines in (("Walk the dog", steps), ("", steps), ("tea", " "), ("tea", "a\n" * 13)):
        assert phone.post("/routines/1", data=form | {"name": name, "steps": lines}).status_code == 400
    phone.post("/routines/1", data=form | {"name": "<b>tea", "steps": steps})
    assert "&lt;b&gt;tea" in phone.get("/routines").text
    assert home.store.routines.where("id = 1")[0].steps == [STEPS[0], step("", "计时两分钟")]
    ask("Run my tea routine")
    assert [timer.seconds for timer in home.store.timers.where()] == [120, 240]
    assert phone.get("/history").text.count("set_timer(") == 2
    phone.post("/routines/1/delete", data=form)
    assert [routine.name for routine in home.store.routines.where()] == ["walk the dog"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [(("now", "soon"), ("I'm leaving soon", "Susan")), (("Susan", "Ana"), ("I'm leaving now", "Ana"))],
)
def test_an_edit_on_the_page_keeps_a_correction(ask, home, phone, edit, message):
    for words in ("Text Mum I'm leaving now", "No, to Susan", "Save that as leaving"):
        ask(words)
    (line,) = re.findall("<textarea.*?>(.*)</textarea>", html.unescape(phone.get("/routines/1").text))
    phone.submit("/routines/1", name="leaving", steps=line.replace(*edit))
    assert tuple(ask("Run my leaving routine").steps[1]["args"].values()) == message


@pytest.mark.parametrize(("edit", "recipient"), [(("now", "soon"), "Susan"), (("Mum", "Ana"), "Ana")])
def test_so_does_one_whose_words_do_not_show_it(ask, home, phone, edit, recipient):
    saved = Step(
        "send_text_message", {"phone_number": Arg("Susan", Source.GIVEN)}, "Text Mum I'm leaving now"
    )
    home.store.routines.save("leaving", [saved])
    phone.submit("/routines/1", name="leaving", steps=saved.words.replace(*edit))
    assert ask("Run my leaving routine").steps[1]["args"]["phone_number"] == recipient


@pytest.mark.parametrize(
    "line", ["Run my eggs routine", "Please run the eggs routine and then tell me the time", "执行eggs流程"]
)
def test_a_caller_follows_a_routine_that_is_renamed(ask, home, phone, line):
    home.store.routines.save("eggs", STEPS[:1])
    home.store.routines.save("morning", [step("", line)])
    for name in ("yolk", "zebra"):
        phone.submit("/routines/1", name=name, steps=STEPS[0].words)
    assert ask("Run my morning routine").reply.startswith("Running morning. Running zebra.")
    assert [timer.seconds for timer in home.store.timers.where()] == [240]


def test_a_caller_never_takes_itself_for_one_that_is_gone(ask, home):
    home.store.routines.save("morning", [STEPS[0], step("", "Run my eggs routine")])
    assert "I have no routine like eggs." in ask("Run my morning routine").reply
    assert home.store.timers.where() == []
