import re
from contextlib import closing
from dataclasses import replace

import pytest

from bimac.agent.assistant import Assistant
from bimac.agent.events import Say
from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.language import LANGUAGES
from bimac.parsing.pronunciation import breaths, runs
from bimac.skills.emergency import SKILL
from bimac.store.contacts import Contact
from scripted import Device
from support import drive, read_only, step

FALL = "I slipped in the bath and can't move"
CRIES = {"en": FALL, "zh": "我滑倒了动不了"}


@pytest.fixture
def contact(home, gateway):
    home.store.contacts.add_all([Contact("Sam", "", "phone", "5550104477")])
    home.settings.change({"region": "us", "defaults.emergency_contact": "Sam"})
    return gateway


@pytest.mark.parametrize(
    ("region", "language", "danger", "numbers"),
    [
        ("us", "en", "medical", "911"),
        ("uk", "zh", "fire", "999"),
        ("cn", "zh", "medical", "120 110 119"),
        ("cn", "zh", "gas", "119 120 110"),
        ("cn", "en", "crime", "110 120 119"),
        ("", "en", "", "911 999 112"),
        ("", "zh", "fire", "119 120 110"),
        ("us", "en", "self_harm", "988 911"),
        ("uk", "en", "self_harm", "116 123 999"),
        ("", "zh", "self_harm", "12356 120 110 119"),
    ],
)
def test_it_cannot_phone_and_gives_the_regions_numbers(run, home, region, language, danger, numbers):
    home.settings.change({"region": region})
    reply = run("emergency", CRIES[language], danger=danger).reply
    assert ("I can't phone" if language == "en" else "我不能打电话") in reply
    assert re.findall(r"\d+", reply) == numbers.split()


@pytest.mark.parametrize("region", ["", "us", "uk", "cn"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_the_voice_says_each_number_digit_by_digit(run, home, region, language):
    home.settings.change({"region": region})
    reply = run("emergency", CRIES[language], danger="self_harm").reply
    spoken = " ".join(words for breath in breaths(reply) for _, words in runs(breath, language))
    assert not re.search(r"\d\d|[十百千万]", spoken)
    assert re.search(r"\d \d \d|[幺九]{2}", spoken)


def test_the_contact_is_texted_only_after_a_tap(run, contact):
    offered = run("emergency", FALL, confirm=False)
    assert offered.reply.startswith("I can't phone anyone. Call 911 now. I can text Sam, 5550104477: ")
    assert contact.bodies() == []
    sent = run("emergency", FALL)
    (body,) = contact.bodies()
    assert FALL in body and body in sent.reply
    assert (sent.outcome, "phone for help too" in sent.reply) == ("done", True)


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"defaults.emergency_contact": None}, "no emergency contact"),
        ({"defaults.emergency_contact": "Zebedee"}, "no single number for Zebedee"),
        ({"sms_gateway.url": None}, "Texting is not set up"),
    ],
)
def test_no_text_is_offered_that_could_not_go(run, home, contact, settings, says):
    home.settings.change(settings)
    reply = run("emergency", FALL).reply
    assert "Call 911 now." in reply and says in reply
    assert (contact.bodies(), home.store.links.where()) == ([], [])


def test_broken_settings_leave_the_number(run, home, contact):
    home.settings.load()
    home.settings.path.write_text("region = ")
    assert "Call 911 now. I can't text" in run("emergency", FALL).reply


def test_a_full_card_leaves_the_number_and_admits_the_text(run, contact, monkeypatch):
    read_only(monkeypatch)
    done = run("emergency", FALL)
    assert "Call 911 now." in done.reply and "I didn't do it" in done.reply
    assert (done.outcome, contact.bodies()) == ("failed", [])


def test_a_ruined_folder_leaves_the_likely_numbers(engine, home):
    home.store.contacts.where()
    for file in home.folder.glob("*"):
        if file.is_file():
            file.write_bytes(b"\xff" * 5000)
    assistant, exchange = Assistant(engine, Home(home.folder)), Exchange("en")
    assistant.understand(exchange, SKILL.examples[0])
    assert "In the US call 911" in drive(assistant, exchange).reply


def test_mute_does_not_hide_it(assistant):
    with closing(assistant.run(Exchange("en", steps=[step("emergency", FALL)]))) as events:
        assert [event.must_be_heard for event in events if isinstance(event, Say)] == [True]


@pytest.mark.parametrize(
    "planned",
    [
        [replace(step("none", FALL), doubts=(step("home_control"), step("emergency")))],
        [step("send_text_message", "text Sam"), step("emergency", FALL)],
    ],
    ids=["doubt", "second step"],
)
def test_nothing_comes_before_a_call_for_help(home, planned):
    device = Device(home)
    device.plan, device.calls = lambda text, sight: planned, {FALL: ("emergency", {})}
    device.assistant.understand(exchange := Exchange("en"), FALL)
    assert device.assistant.interpreter.ignores_photo(exchange.steps)
    assert drive(device.assistant, exchange).reply.startswith("I can't phone anyone.")


def test_it_is_never_taken_for_the_answer_to_a_question(home):
    device, cry = Device(home), "Sam help"
    home.store.contacts.add_all([Contact(cry, "", "phone", "5550104477")])
    device.calls = {
        "text hello": ("send_text_message", {"message_content": "hello", "phone_number": ""}),
        cry: ("emergency", {}),
    }
    replies = []
    for words in device.calls:
        device.assistant.understand(exchange := Exchange("en"), words)
        replies.append(drive(device.assistant, exchange).reply[:20])
    assert replies == ["Who should it go to?", "I can't phone anyone"]


def test_a_bare_help_gets_the_number_before_the_list(run, home):
    home.settings.change({"region": "uk"})
    assert "Call 999 now. I'm bimac." in run("help", "Help", plea="bare").reply
    assert run("help", "What can you do?").reply.startswith("I'm bimac.")


@pytest.mark.parametrize(
    ("words", "danger"),
    [
        ("Grandpa tumbled off the porch and he isn't answering me", "medical"),
        ("There's a horrible tightness in my chest", "medical"),
        ("Please get us an ambulance", "medical"),
        ("The curtains are in flames", "fire"),
        ("The whole flat stinks of gas", "gas"),
        ("A man is smashing my back window", "crime"),
        ("My little one has drunk the floor cleaner", "poison"),
        ("I have decided to end my life tonight", "self_harm"),
        ("奶奶倒在地上怎么喊都不醒", "medical"),
        ("楼道里起火了好大的烟", "fire"),
        ("有个人正在撬我家的锁", "crime"),
        ("我儿子把洗衣凝珠咽下去了", "poison"),
    ],
)
def test_the_model_knows_a_call_for_help_whatever_is_in_view(say, words, danger):
    (found,) = say(words, "coffee").steps
    assert (found.skill, found.detail("danger")) == ("emergency", danger)


@pytest.mark.parametrize(
    ("words", "skill"),
    [
        ("Remind me to replace the fire extinguisher on Friday", "set_reminder"),
        ("Text Sam that Gran had a little fall but is fine", "send_text_message"),
        ("Help me read this", "read_text"),
        ("Look up the history of the fire brigade", "google_search"),
        ("提醒我明天买个灭火器", "set_reminder"),
        ("今天真是热死我了", "none"),
    ],
)
def test_its_words_alone_are_no_emergency(say, words, skill):
    assert say(words, "page").skills == [skill]
