"""Against a server that knows only sentences which Home Assistant 2025.4's own grammars accept."""

from dataclasses import replace

import pytest

from bimac.hardware.outputs import Outputs
from bimac.skills.context import Context
from bimac.skills.home_control import claim
from bimac.skills.shared.house import ask_the_house
from bimac.step import Arg, Step
from servers import HANG_UP
from support import step

KNOWN = {
    ("關閉客廳燈", "zh-TW"): "已關閉",
    ("把床头灯的亮度调到50%", "zh-CN"): "亮度已设置",
    ("前门锁了吗", "zh-CN"): "是的",
    ("Turn off the bed light", "en"): "Turned off the light",
    ("Turn off the ceiling lights", "en"): "Turned off the light",
    ("Is the front door locked?", "en"): "No, unlocked",
    ("is the front door locked", "en"): "No, unlocked",
}


def process(request):
    if "kettle" in request.fields["text"] and " and " not in request.fields["text"]:
        return HANG_UP
    said = KNOWN.get((request.fields["text"], request.fields["language"]))
    kind, data = ("action_done", {}) if said else ("error", {"code": "no_valid_targets"})
    speech = {"plain": {"speech": said or "No such device"}}
    return 200, {"response": {"response_type": kind, "data": data, "speech": speech}}


@pytest.fixture
def hub(home, web):
    home.settings.change({"home_assistant.url": web.url})
    web.routes["/api/conversation/process"] = process
    return web


@pytest.mark.parametrize(
    ("command", "outcome", "ending", "requests"),
    [
        ("關閉客廳燈", "done", "已關閉。", 1),
        ("把床头灯的亮度调到百分之五十", "done", "亮度已设置。", 1),
        ("把床頭燈的亮度調到百分之五十", "done", "亮度已设置。", 2),
        (
            "Turn off the bed light and the ceiling lights",
            "done",
            "Done for the bed light and the ceiling lights.",
            3,
        ),
        (
            "Turn off the moon and the bed light",
            "failed",
            "Done for the bed light. For the moon: Home Assistant couldn't do it. No such device.",
            3,
        ),
        (
            "Turn off the kettle and the bed light",
            "unknown",
            "It may or may not have happened. I didn't try the bed light.",
            2,
        ),
    ],
)
def test_a_command_goes_in_words_that_it_knows(run, hub, command, outcome, ending, requests):
    done = run("home_control", command, command=command)
    assert (done.outcome, done.reply[-len(ending) :], len(hub.requests)) == (outcome, ending, requests)


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("Did I lock the front door?", "No, unlocked."),
        ("前門鎖了嗎", "是的。"),
        ("Is the shed locked?", "I can't tell. Home Assistant doesn't know. No such device."),
        ("Is the kettle on?", "I can't tell. Home Assistant stopped answering."),
    ],
)
def test_a_question_needs_no_tap_and_gets_no_guess(run, hub, question, reply):
    assert run("home_control", question, confirm=False, command=question, effect="question").reply == reply


def test_with_no_home_assistant_it_cannot_tell(say):
    assert say("Is the back door locked?").reply.startswith("I can't tell")
    assert say("Is the back door locked?", "coffee").reply == "I can't see a back door."


@pytest.fixture
def context(home):
    return Context(step(""), "en", None, None, home.settings, home.store, Outputs(home.folder))


@pytest.mark.parametrize(("effect", "skill"), [("question", "home_control"), ("on", None)])
def test_a_question_is_not_held_up_between_the_photo_and_the_house(context, effect, skill):
    doubts = (Step("answer", confidence=0.5), Step("home_control", confidence=0.25))
    torn = replace(context, step=Step("answer", confidence=0.5, doubts=doubts))
    claimed = claim(torn, lambda asked: [replace(asked, details={"effect": Arg(effect)})])
    assert (claimed and (claimed.skill, claimed.confidence)) == (skill and (skill, 0.75))


def test_what_is_out_of_sight_is_asked_of_the_house(context, hub):
    answer = ask_the_house("Is the front door locked?", context)
    assert answer.reply.en == "No, unlocked. That's from Home Assistant."
    assert [ask_the_house(each, context) for each in ("Is the cat in?", "Is the kettle on?")] == [None, None]


def test_there_may_be_no_house_to_ask(context):
    assert ask_the_house("Is the front door locked?", context) is None


@pytest.mark.parametrize(
    "words",
    [
        "Turn off the bed light",
        "Is it dark? Turn off the bed light",
        "Is it on and unlock it",
        "能把门开了吗",
    ],
)
def test_a_command_is_never_passed_off_as_a_question(context, hub, words):
    assert (ask_the_house(words, context), hub.requests) == (None, [])
