import pytest

from bimac.backup.wipe import wipe
from homes import holders_of


def lists(home):
    return {name: [entry.item for entry in entries] for name, entries in home.store.lists.by_name().items()}


@pytest.fixture
def shopping(home):
    home.store.lists.add("shopping", ["oat milk", "apples", "whole milk"])


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("Add rice, two lemons and soap to my grocery list", {"shopping": ["rice", "two lemons", "soap"]}),
        ("Put ring Ivy and Sam on my to do list", {"to-do": ["ring Ivy and Sam"]}),
        ("Add this to the shopping list", {"shopping": ["cup"]}),
        ("Make a new list called camping", {"camping": []}),
        ("把豆腐、生姜和料酒加到购物清单", {"购物": ["豆腐", "生姜", "料酒"]}),
    ],
)
def test_items_are_said_or_seen(ask, home, request_, expected):
    assert (ask(request_, "coffee").outcome, lists(home)) == ("done", expected)


def test_one_list_serves_both_languages_and_holds_a_thing_once(ask, home, shopping):
    assert "already had apples" in ask("Add apples to my shopping list").reply
    ask("购物清单加上鸡蛋")
    assert (
        ask("What's on my shopping list?").reply
        == "On your shopping list: oat milk, apples, whole milk and 鸡蛋."
    )


@pytest.mark.parametrize(
    ("requests", "left"),
    [
        (["Take the apple off my shopping list"], ["oat milk", "whole milk"]),
        (["Remove pears from my shopping list"], ["oat milk", "apples", "whole milk"]),
        (["Remove milk from my shopping list", "Oat"], ["apples", "whole milk"]),
        (["Remove apples from my shopping list", "No, oat milk"], ["apples", "whole milk"]),
        (["Add jam to my shopping list", "No, make it honey"], ["oat milk", "apples", "whole milk", "honey"]),
    ],
)
def test_only_what_was_named_changes(ask, home, shopping, requests, left):
    for request in requests:
        ask(request)
    assert lists(home) == {"shopping": left}


def test_clearing_needs_a_tap(ask, home, shopping):
    assert (ask("Clear my shopping list", yes=False).outcome, len(lists(home))) == ("cancelled", 1)
    assert (ask("Clear my shopping list").outcome, lists(home)) == ("done", {})


def test_a_list_is_sent_on_in_a_plan(ask, shopping):
    done = ask("Read my shopping list and text it to Sam")
    assert (
        done.steps[1]["args"]["message_content"] == "On your shopping list: oat milk, apples and whole milk."
    )


def test_the_page_ticks_an_item_off_and_a_wipe_leaves_none(ask, home, phone, shopping):
    assert "oat milk" in phone.get("/lists").text
    phone.submit(f"/lists/items/{home.store.lists.where()[0].id}/tick")
    ask("Remove apples from my shopping list")
    assert lists(home) == {"shopping": ["oat milk"]}
    wipe(home.folder)
    assert holders_of(home, "apples") == []


def test_the_better_match_beats_the_newer_note(ask):
    ask("Remember that Ivy's birthday is on the third of May")
    ask("Remember that Omar's birthday is in June")
    assert "third of May" in ask("What did I tell you about Ivy's birthday?").reply
    assert ask("What did I note about the boiler?").reply == "No note matches that."


def test_a_note_is_read_back_before_it_is_forgotten(ask, home):
    ask("Remember that the shed code is 4417")
    ask("Remember that the bins go out on Monday")
    assert ask("Delete my note about the shed code", yes=False).reply.startswith(
        "Delete this note: the shed code"
    )
    assert ask("Delete my note about the piano tuner").outcome == "failed"
    assert len(home.store.notes.where()) == 2
    ask("Delete my note about the shed code")
    assert [note.text for note in home.store.notes.where()] == ["the bins go out on Monday"]
