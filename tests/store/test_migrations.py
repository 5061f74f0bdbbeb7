"""Homes as earlier releases wrote them."""

import json
import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest

from bimac.step import Arg, Source
from bimac.store import salvage
from bimac.store.schema import MIGRATIONS

SETTINGS = """region = "uk"
page_host = "127.0.0.1"
[search]
wikipedia_url = ""
[outputs.fan]
pin = 5
names = ["风扇"]
"""
SKILL = """description = "Tell a visitor where to park"
examples = ["where can guests park", "is there visitor parking", "客人的车停哪里"]
say = { en = "Behind the shed.", zh = "停在棚子后面。" }
"""
NOTE = "the ladder is behind the shed on Monday"


def old_step(skill, request, outcome=None, made=None, given=(), **args):
    flags = {"seen": [], "given": list(given), "handed_on": [], "rests_on_photo": False}
    return {"skill": skill, "args": args, "request": request, **flags, "outcome": outcome, "made": made}


PLAN = [
    old_step("tell_time", "现在几点", "done"),
    old_step(
        "send_text_message",
        "给妈妈发短信说我走了",
        given=["phone_number"],
        message_content="我走了",
        phone_number="王明",
    ),
    old_step("set_timer", "计时一分钟", seconds=60),
]
ROUTINE = [
    {"request": "Text Mum that I am leaving", "skill": "send_text_message", "given": {"phone_number": "Dad"}},
    {"request": "Set a timer for two minutes", "skill": "", "given": {}},
]


@pytest.fixture
def write_home(home, engine):
    def write_home(schema):
        home.settings.path.write_text(SETTINGS, "utf-8")
        home.skills.folder.mkdir()
        (home.skills.folder / "parking.toml").write_text(SKILL, "utf-8")
        with closing(sqlite3.connect(home.store.database.file)) as old, old:

            def insert(table, **row):
                old.execute(
                    f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
                    [*row.values()],
                )

            def request(steps, outcome, language="en", **more):
                more |= (
                    {"plan": json.dumps({"language": language, "awaits": False, "steps": steps})}
                    if schema > 1
                    else {}
                )
                first = {
                    "transcript": steps[0]["request"],
                    "skill": steps[0]["skill"],
                    "args": json.dumps(steps[0]["args"]),
                }
                insert("history", at=time.time(), outcome=outcome, reply="A reply.", **first, **more)

            old.executescript(";".join(MIGRATIONS[:schema]) + f"; PRAGMA user_version = {schema}")
            stamp = {"at": time.time(), "boot": "", "uptime": 0}
            embeddings = np.array([engine.lexicon.embed(NOTE)], "<f4").tobytes()
            insert("notes", at=0, text=NOTE, subject="", caption="", embeddings=embeddings, photo=b"jpeg")
            insert("register", at=0, kind="lost", item="scarf", report="I lost my scarf")
            insert("contacts", name="Tom Lund", nickname="Dad", kind="phone", address="07700900123")
            insert("links", at=0, kind="shop", title="Amazon: lemons", detail="", url="https://shop.example/")
            insert("timers", **stamp, seconds=3600, language="zh")
            insert(
                "outbox",
                **stamp,
                key="k",
                channel="email",
                name="",
                address="a@b.co",
                subject="",
                body="hi",
                state="cancelled",
            )
            request([old_step("send_email", "Email hi", "queued", message_body="hi")], "queued", message="k")
            request(PLAN, "cancelled", "zh")
            request(
                [old_step("remember", f"Remember that {NOTE}", "done", ["notes", 1], note=NOTE)],
                "done",
                photo=None,
            )
            if schema > 1:
                insert("routines", at=0, name="leaving", steps=json.dumps(ROUTINE))

    return write_home


@pytest.mark.parametrize("is_damaged", [False, True])
@pytest.mark.parametrize("schema", [1, 2])
def test_every_row_opens(write_home, home, request, monkeypatch, schema, is_damaged):
    write_home(schema)
    if is_damaged:
        monkeypatch.setattr(salvage, "_is_damaged", lambda file: True)
        assert salvage.salvage(home.store.database)
    counts = {name: len(table.where()) for name, table in home.store.owners_data.items()}
    assert counts == dict.fromkeys(counts, 1) | {
        "history": 3,
        "routines": schema - 1,
        "watches": 0,
        "reminders": 0,
        "lists": 0,
        "lessons": 0,
    }
    assert home.store.notes.photo(1) == b"jpeg"
    requests = home.store.history.where()
    assert (requests[0].steps[0].skill, requests[0].steps[0].values) == ("remember", {"note": NOTE})
    assert requests[2].steps[0].result.made == ("outbox", 1)
    assert [each.name for each in home.store.contacts.named("Dad", "phone")] == ["Tom Lund"]
    assert NOTE in request.getfixturevalue("phone").get("/").text


def test_a_plan_keeps_how_far_it_got(write_home, home):
    write_home(2)
    (plan,) = home.store.history.where("language = 'zh'")
    assert [(each.skill, each.status, each.outcome, bool(each.ran_at)) for each in plan.steps] == [
        ("tell_time", "ended", "done", True),
        ("send_text_message", "ended", "cancelled", False),
        ("set_timer", "waiting", "cancelled", False),
    ]
    assert plan.steps[1].args == {
        "message_content": Arg("我走了", Source.SAID, "我走了"),
        "phone_number": Arg("王明", Source.GIVEN),
    }


def test_what_was_stored_still_works(write_home, ask, pins):
    write_home(2)
    ask("No, make it Tuesday")
    assert "behind the shed on Tuesday" in ask("Where did I put the ladder?").reply
    assert [each["args"] for each in ask("Run my leaving routine").steps[1:]] == [
        {"message_content": "I am leaving", "phone_number": "Dad"},
        {"seconds": 120, "label": ""},
    ]
    assert (ask("Where can guests park?").reply, ask("打开风扇").skill) == ("Behind the shed.", "set_output")
