"""An owner's skills, from the file to the effect."""

import json
import sys
import tomllib

import pytest

from bimac.agent.deciding.decider import Decider
from bimac.cli import main
from bimac.services import network
from bimac.skills import SKILLS
from bimac.skills.own import effects
from servers import HANG_UP
from support import ROOT

WATER = """
description = "Water the plants"
examples = [
    "Water the plants", "Water the garden for two minutes", "Start the irrigation", "给花浇水", "浇水五分钟",
]
say = { en = "Watering for {time}.", zh = "浇水{time}。" }
arguments.time = { type = "duration", default = 30 }
"""
PACK = """
description = "Add to the packing list"
examples = [
    "Add {item} to the packing list", "Put {item} on the packing list", "I need to pack {item}",
    "Add {item} to my packing list", "Remind me to pack {item}",
]
say = "{output}"
arguments.item = { type = "text" }
"""
ECHO = json.dumps([sys.executable, "echo.py", "{item}"])


@pytest.fixture
def add(home):
    def add(name, text, **options):
        home.skills.folder.mkdir(exist_ok=True)
        (home.skills.folder / name).write_text(text, **{"encoding": "utf-8"} | options)

    return add


@pytest.fixture
def decider(engine):
    return Decider(engine)


def test_a_file_from_notepad_is_a_skill_at_once_in_both_languages(ask, add):
    assert ask("Give the flowers some water").skill != "water"
    add("water.toml", WATER, encoding="utf-8-sig", newline="\r\n")
    assert ask("Give the flowers some water", yes=False).reply == "Watering for 30 seconds."
    done = ask("给菜地浇十分钟的水", "cat")
    assert (done.skill, done.args, done.reply) == ("water", {"time": 600}, "浇水10分钟。")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_ten_skills_are_found_by_paraphrase_and_leave_the_built_in_phrases(decider, home, add, language):
    skills = tomllib.loads((ROOT / "tests/skills/owner_phrases.toml").read_text("utf-8"))["measuring"]
    for name, phrases in skills.items():
        add(f"{name}.toml", f"description = 'a'\nsay = 'b'\nexamples = {json.dumps(phrases[language][:5])}")
    decider.teach(home.skills.current().with_built_in)

    def route(text):
        return decider.decide(text, None).skill

    hits = [route(text) == name for name, phrases in skills.items() for text in phrases[language][5:]]
    print(f"{sum(hits)} of {len(hits)}")
    assert sum(hits) >= 0.8 * len(hits)
    taken = [text for skill in SKILLS.values() for text in skill.examples if route(text) not in SKILLS]
    assert len(taken) <= 1, taken  # Two of the ten are about batteries, and so is one built-in example.


def test_a_webhook_waits_for_confirmation(ask, add, web):
    add("water.toml", f'{WATER}webhook = "{web.url}/hook"')
    web.routes["/hook"] = 200, b""
    refused = ask("Water the garden for one minute", yes=False)
    assert (refused.outcome, web.requests) == ("cancelled", [])
    assert refused.reply.startswith("Water the plants. time: 1 minute.")
    assert ask("Water the garden for one minute").outcome == "done"
    assert [request.fields for request in web.requests] == [{"skill": "water", "args": {"time": 60}}]


@pytest.mark.parametrize(
    ("reply", "outcome"), [((404, b""), "failed"), ((500, b""), "unknown"), (HANG_UP, "unknown")]
)
def test_a_failed_webhook_is_never_called_done(ask, add, web, reply, outcome):
    add("water.toml", f'{WATER}webhook = "{web.url}/hook"\nconfirm = false')
    web.routes["/hook"] = reply
    done = ask("Water the plants", yes=False)
    assert (done.outcome, "Watering" in done.reply) == (outcome, False)


@pytest.mark.parametrize(
    ("request_", "item"),
    [("Add walking boots to the packing list", "walking boots"), ("I need to pack my passport", "passport")],
)
def test_a_command_gets_what_was_said(ask, add, request_, item):
    add("echo.py", "import sys; print('Added', *sys.argv[1:])")
    add("pack.toml", f"{PACK}command = {ECHO}")
    assert ask(request_, yes=False).outcome == "cancelled"
    assert ask(request_).reply.endswith(f"Added {item}")


def test_a_value_stays_one_plain_argument(tmp_path):
    command = [sys.executable, "-c", "import sys; print(sys.argv[1:])", "{item}"]
    assert effects.run(command, {"item": "--a; $(b) {item}"}, tmp_path).strip() == b"['a; $(b) {item}']"


@pytest.mark.parametrize(
    ("script", "outcome", "says"),
    [("raise SystemExit(3)", "failed", "status 3"), ("while True: print('y' * 999)", "unknown", "too long")],
)
def test_a_failed_command_says_so(ask, add, monkeypatch, script, outcome, says):
    monkeypatch.setattr(network, "DEADLINE_SECONDS", 20 if outcome == "failed" else 0.5)
    add("echo.py", script)
    add("pack.toml", f"{PACK}command = {ECHO}")
    done = ask("Add a hat to the packing list")
    assert (done.outcome, says in done.reply) == (outcome, True)


def test_arguments_from_sight_and_from_a_list_and_one_that_is_asked_for(ask, add):
    examples = ["Stock this in the pantry", "Put this in the fridge inventory", "Add this to the inventory"]
    arguments = "thing = { type = 'seen' }\nplace = { type = ['pantry', 'Fridge'] }"
    add(
        "stock.toml",
        f"description='Stock'\nexamples={examples}\nsay='{{thing}} in {{place}}'\n[arguments]\n{arguments}",
    )
    done = ask("Stock this in the fridge", "coffee")
    assert (done.args["place"], "cup" in done.args["thing"]) == ("Fridge", True)
    assert ask("Add this to the inventory", "coffee").reply == "What is the place?"
    assert "need a photo" in ask("Stock this in the fridge").reply


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.toml", PACK.replace('"', "“"), "straight quotes"),
        ("a.toml", WATER.replace("say =", "says ="), "unknown field `says`"),
        ("a.toml", WATER.replace("{time}.", "{tme}."), "{tme}"),
        ("a.toml", PACK, "{output}"),
        ("a.toml", f'{PACK}command = "echo {{item}}"', "Expected `array"),
        ("a.toml", f'{PACK}command = ["sh", "-c", "{{item}}"]', "never a script"),
        ("a.toml", f'{PACK}command = ["ssh", "host", "echo {{item}}"]', "never a script"),
        ("a.toml", f'{PACK}command = ["{{item}}"]', "never a script"),
        ("a.toml", f'{WATER}arguments.delay = {{ type = "duration" }}', "same type"),
        ("a.toml", WATER + "#" * 64_000, "64 kB"),
        ("a.toml", PACK.replace("{item}", "socks").replace("{output}", "ok"), "where a text argument goes"),
        ("a.toml", "", "is empty"),
        ("a.toml.txt", WATER, "rename it to a.toml"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_file_is_named_and_costs_only_itself(home, add, name, text, cause):
    add(name, text)
    add("water.toml", WATER)
    add("water.toml~", WATER)
    own = home.skills.current()
    assert [skill.name for skill in own.skills] == ["water"]
    (problem,) = own.problems
    assert name in problem and cause in problem


def test_a_python_skill_comes_through_an_entry_point(ask, tmp_path, monkeypatch):
    (tmp_path / "coins-1.dist-info").mkdir()
    (tmp_path / "coins-1.dist-info/METADATA").write_text("Name: coins\nVersion: 1")
    (tmp_path / "coins-1.dist-info/entry_points.txt").write_text(
        "[bimac.skills]\na = coins:SKILL\nb = absent:X"
    )
    page = (ROOT / "docs/own-skills.md").read_text("utf-8")
    (tmp_path / "coins.py").write_text(page.partition("```python")[2].partition("```")[0], "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert ask("Could you flip a coin for me").reply in ("Heads.", "Tails.")


def test_the_documented_file_works(home, add):
    add(
        "a.toml", (ROOT / "docs/own-skills.md").read_text("utf-8").partition("```toml")[2].partition("```")[0]
    )
    assert [skill.confirms for skill in home.skills.current().skills] == [True]


def test_skills_lists_them_and_warns_of_a_taken_phrase(engine, add, monkeypatch, capsys):
    monkeypatch.setattr("bimac.cli.skills.open_engine", lambda: engine)
    add("eggs.toml", f"description = 'a'\nsay = 'b'\nexamples = ['{SKILLS['set_timer'].examples[0]}']")
    assert main(["skills"]) == 0
    printed = capsys.readouterr().out
    assert "eggs()\tyours" in printed and "send_email(recipient_email" in printed
    assert 'warning: eggs takes "Count down seven minutes for the eggs" from set_timer' in printed
    add("bad.toml", "?")
    assert main(["skills"]) == 1


def test_a_file_keeps_working_when_a_built_in_skill_has_its_name(ask, add, web):
    add("watch.toml", f'{WATER}webhook = "{web.url}/hook"')
    web.routes["/hook"] = 200, b""
    done = ask("Water the garden for one minute")
    assert (done.skill, done.outcome) == ("my_watch", "done")
