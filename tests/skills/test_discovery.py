"""What holds for every skill, and for a new file among them."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from bimac.agent.exchange import Exchange
from bimac.models.scene import Scene
from bimac.skills import SKILLS
from bimac.skills.skill import Role
from bimac.store.contacts import Contact
from support import ROOT, step

COIN = """
from bimac.skills.skill import Skill, done

SKILL = Skill(
    name="flip_coin",
    arguments=(),
    examples=("Flip a coin", "Heads or tails", "Toss a coin", "抛个硬币", "扔硬币看看正反面"),
    act=lambda args, context: done("Heads.", "正面。"),
    token=TOKEN,
)
"""
SPOKEN = [skill for skill in SKILLS.values() if skill.examples]


@pytest.fixture
def with_new_file(tmp_path):
    """Runs Python with a copy of the package that has one more file."""

    def run(token, *arguments, **environment):
        shutil.copytree(ROOT / "device/bimac", tmp_path / "bimac", dirs_exist_ok=True)
        (tmp_path / "bimac/skills/flip_coin.py").write_text(COIN.replace("TOKEN", str(token)), "utf-8")
        environment = os.environ | environment | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, check=True
        ).stdout

    return run


@pytest.mark.parametrize(
    ("token", "words", "reply"),
    [(None, "Could you flip a coin for me", "Heads."), (99, "帮我抛一下硬币", "正面。")],
)
def test_one_new_file_is_a_working_skill(with_new_file, bundle, token, words, reply):
    done = json.loads(
        with_new_file(token, "-m", "bimac", "ask", "--json", words, BIMAC_BUNDLE=str(bundle.folder))
    )
    assert (done["skill"], done["reply"]) == ("flip_coin", reply)


def test_training_takes_its_phrases(with_new_file):
    program = (
        "import random; from bimac_bundle.training.grammar import Grammar; grammar = Grammar('en', ['a']); "
        "print(*(grammar.sample('flip_coin', random.Random(seed)).text for seed in range(30)))"
    )
    assert b"Heads or tails" in with_new_file(99, "-c", program)


def test_tokens_and_roles_are_each_one_skills():
    tokens = [skill.token for skill in SKILLS.values() if skill.token is not None]
    assert tokens == list(range(len(tokens)))
    roles = [skill.role for skill in SKILLS.values() if skill.role not in (Role.TASK, Role.COURTESY)]
    assert sorted(roles, key=str) == sorted({*Role} - {Role.TASK, Role.COURTESY}, key=str)


@pytest.mark.parametrize("skill", SPOKEN, ids=lambda skill: skill.name)
def test_no_skill_does_anything_until_the_runner_carries_it_out(
    assistant, engine, photos, sights, home, web, mail, pins, skill
):
    urls = ("sms_gateway.url", "home_assistant.url", "push.url", "search.wikipedia_url")
    allowed = {"home_assistant.allowed": ["light"], "outputs.feeder": {"pin": 5, "allowed": True}}
    home.settings.change(dict.fromkeys(urls, web.url) | allowed | {"push.topic": "t" * 16})
    home.store.contacts.add_all([Contact("Sam", "", "phone", "5550104477")])
    before, assistant.interpreter.camera = home.store.database.file.read_bytes(), lambda: None
    exchange = Exchange("en", Scene(photos["coffee"], sights["coffee"], engine.vision))
    exchange.steps = assistant.interpreter.understand(exchange, step(skill.name, skill.examples[0]))
    assistant.interpreter.proposer(exchange).propose(0)
    assert (web.requests, mail.logins, home.store.database.file.read_bytes()) == ([], 0, before)
    assert not any(change.state for change in pins.pin(5).states)
    assistant.outputs.close()


@pytest.mark.parametrize("skill", SPOKEN, ids=lambda skill: skill.name)
def test_a_step_comes_back_from_the_history_as_it_was(say, home, skill):
    exchange = say(skill.examples[0], "coffee", confirm=True)
    stored = [replace(each, result=each.result and each.result.without_secret()) for each in exchange.steps]
    assert home.store.history.where()[0].steps == stored
