import re
import sqlite3
from contextlib import closing

import pytest

from bimac.agent.assistant import Assistant
from bimac.agent.home import Home
from bimac.daemon.replay import replay
from bimac.page import create_app
from bimac.store import database
from bimac.store.routines import SavedStep
from bimac.store.salvage import salvage

STEPS = [
    SavedStep("Set a timer for four minutes", "set_timer"),
    SavedStep("Buy this on Amazon", "amazon_purchase"),
]


@pytest.fixture
def breakfast(home):
    home.store.routines.save("breakfast", STEPS)
    home.store.routines.save("walk the dog", [SavedStep("What time is it")])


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
    assert [call.skill.name for call in again.plan.calls] == ["run_routine", "set_timer", "amazon_purchase"]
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
    assert home.store.routines.where()[0].saved_steps == [*STEPS, SavedStep("tell me the time", "tell_time")]


def test_only_what_worked_is_saved_and_a_correction_with_it(ask, home):
    ask("Add four lemons to my grocery order", yes=False)
    assert ask("Save that as lemons").outcome == "failed"
    ask("No, make it six")
    ask("Save that as lemons")
    assert ask("Run my lemons routine").steps[1]["args"] == {"product_name": "lemons", "number_of_order": 6}


def test_an_earlier_result_is_not_saved_as_the_owners_own_words(ask, home):
    assert ask("What time is it? Then text it to Sam").outcome == "handed_off"
    ask("Save that as clock")
    assert [step.given for step in home.store.routines.where()[0].saved_steps] == [{}, {}]


def test_replacing_one_needs_a_tap(ask, home, breakfast):
    ask("What time is it?")
    assert ask("Save that as breakfast", yes=False).outcome == "cancelled"
    assert home.store.routines.where("name = 'breakfast'")[0].saved_steps == STEPS


def test_one_that_runs_itself_does_nothing(ask, home):
    home.store.routines.save("loop", [STEPS[0], SavedStep("Run my loop routine")])
    assert ask("Run my loop routine").reply.startswith("I can take 12 steps at most.")
    assert home.store.timers.where() == []


def test_it_is_edited_and_deleted_on_the_page(ask, home, breakfast):
    phone = create_app(home).test_client()
    phone.post("/pair", data={"code": home.store.phones.new_code()})
    form = {"csrf": re.search(r'name="csrf" value="(\w+)"', phone.get("/routines").text)[1]}
    steps = "Set a timer for four minutes\r\n\r\n 计时两分钟 \r\n"
    for name, lines in (("Walk the dog", steps), ("", steps), ("tea", " "), ("tea", "a\n" * 13)):
        assert phone.post("/routines/1", data=form | {"name": name, "steps": lines}).status_code == 400
    phone.post("/routines/1", data=form | {"name": "<b>tea", "steps": steps})
    assert "&lt;b&gt;tea" in phone.get("/routines").text
    assert home.store.routines.where("id = 1")[0].saved_steps == [STEPS[0], SavedStep("计时两分钟")]
    ask("Run my tea routine")
    assert [timer.seconds for timer in home.store.timers.where()] == [120, 240]
    assert phone.get("/").text.count("set_timer(") == 2
    phone.post("/routines/1/delete", data=form)
    assert [routine.name for routine in home.store.routines.where()] == ["walk the dog"]


@pytest.mark.parametrize("damaged", [False, True])
def test_a_database_of_schema_1_opens_whole(home, monkeypatch, damaged):
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", database.MIGRATIONS[:1])
        home.store.history.add(
            {"seconds": 5}, transcript="five", skill="set_timer", outcome="done", reply="Set."
        )
        home.store.register.add("found", "scarf", "red", b"jpeg")
    with closing(sqlite3.connect(home.store.database.file)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
    if damaged:
        monkeypatch.setattr("bimac.store.salvage._is_damaged", lambda file: True)
        assert salvage(home.store.database)
    phone = create_app(home).test_client()
    phone.post("/pair", data={"code": home.store.phones.new_code()})
    assert "set_timer(seconds=“5”)" in phone.get("/").text
    assert (home.store.register.photo(1), home.store.routines.where()) == (b"jpeg", [])
