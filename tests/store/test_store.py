import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from bimac.errors import StoreError
from bimac.store import Store, clock, database
from bimac.store.history import History
from bimac.store.outbox import State
from servers import Gateway, Twilio
from support import ROOT, add_request

KILLS = 200


def test_random_kills_lose_and_duplicate_nothing(home, mail, web):
    mail.delay = 0.01
    gateway, twilio = Gateway(web, delay=0.01), Twilio(web, delay=0.01)
    home.settings.change(gateway.settings | twilio.settings)
    command = [sys.executable, ROOT / "tests/store/kill_sender.py", str(KILLS)]
    saved = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=600).stdout.split()

    arrived = Counter(mail.bodies() + gateway.bodies() + twilio.bodies())
    messages = {message.body: message for message in home.store.outbox.where()}
    print(
        len(saved),
        "saved;",
        Counter((each.channel, each.state.value, arrived[body]) for body, each in messages.items()),
    )
    assert len(saved) > KILLS / 2
    assert set(saved) | set(arrived) <= set(messages)
    assert max(arrived.values()) == 1
    for body, message in messages.items():
        if message.state is State.UNKNOWN:
            assert message.channel != "sms_gateway"  # which can always be asked again
        else:
            assert (message.state, arrived[body]) == (State.SENT, 1)
    assert home.store.outbox.untold(), "no kill fell between a request and its answer"


def test_history_is_capped_and_notes_are_not(home, monkeypatch):
    monkeypatch.setattr(History, "ROWS", 5)
    monkeypatch.setattr(History, "PHOTOS", 2)
    for number in range(8):
        add_request(home.store, str(number), photo=b"jpeg")
        home.store.history.prune()
        home.store.notes.add(str(number), "", "", [np.zeros(4)], b"jpeg")
    assert [(row.transcript, row.has_photo) for row in home.store.history.where()] == [
        *[("7", True), ("6", True)],
        *[("5", False), ("4", False), ("3", False)],
    ]
    assert [note.has_photo for note in home.store.notes.where()] == [True] * 8


def test_the_outbox_prunes_only_what_is_over_and_told(home):
    outbox = home.store.outbox
    outbox.SETTLED_ROWS = 0
    for state in State:
        outbox.move(
            outbox.add("email", "", "ana@example.com", "", "", None),
            State.QUEUED,
            state,
            receipt="r" * (state == "accepted"),
        )
    outbox.add("email", "", "ana@example.com", "", "", None)
    assert {message.state for message in outbox.where()} == set(State) - {State.SENT, State.CANCELLED}


def test_a_later_schema_keeps_the_data(home, monkeypatch):
    home.store.register.add("found", "scarf", "", b"jpeg")
    monkeypatch.setattr(
        database, "MIGRATIONS", [*database.MIGRATIONS, "ALTER TABLE register ADD place; SELECT broken"]
    )
    with pytest.raises(StoreError):
        home.store.register.where()
    database.MIGRATIONS[-1] = "ALTER TABLE register ADD place"
    assert [report.item for report in home.store.register.where("place ISNULL")] == ["scarf"]


def test_a_newer_database_is_refused_untouched(home):
    home.store.register.add("found", "scarf", "", None)
    file = home.store.register.database.file
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    with pytest.raises(StoreError, match="newer bimac"):
        home.store.register.where()
    assert file.read_bytes() == before


def test_files_are_private(home):
    home.store.timers.start(1, "en")
    assert {file.stat().st_mode & 0o777 for file in (home.settings.path, home.store.notes.database.file)} == {
        0o600
    }


def test_a_timer_survives_a_restart_and_a_clock_correction(ask, home, monkeypatch):
    monkeypatch.setattr(clock, "boot_id", lambda: "first boot")
    assert ask("Set a timer for ten minutes").reply.endswith("It can't ring until the daemon is running.")
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 400)
    (timer,) = Store(home.settings.path.parent).timers.where()
    assert 500 < timer.left <= 600
    monkeypatch.setattr(clock, "boot_id", lambda: "second boot")
    assert 100 < timer.left <= 200


def test_volume(ask, home):
    levels = []
    for text in ("Set the volume to 30 percent", "Louder please", "Mute", "恢复声音", "小声一点"):
        assert ask(text).outcome == "done"
        levels.append(0 if home.store.volume.get().muted else home.store.volume.get().percent)
    assert levels == [30, 50, 0, 50, 30]


def test_notes_are_found_by_meaning_in_either_language(ask, home):
    for note in (
        "Remember that I parked on level two",
        "Remember that the spare key is in the blue jar",
        "记一下护照在书桌抽屉里",
        "Remember that I parked on level five",
    ):
        assert ask(note, "coffee").outcome == "done"
    assert all(note.has_photo for note in home.store.notes.where())
    assert "blue jar" in ask("我把备用钥匙放哪了").reply
    assert "书桌抽屉" in ask("Where did I put my passport?").reply
    assert "level five" in ask("Where did I park?").reply
    assert ask("What did I tell you about the dentist?").reply.startswith("No note matches")


def test_a_photo_is_a_note_too(ask):
    assert ask("Remember this", "cat").reply == "I kept the photo of the cat."
    assert "kept a photo today" in ask("What did I tell you about the cat?").reply


def test_a_lost_report_is_matched_to_a_found_item(ask, home):
    assert "as found" in ask("Someone left this on the bench, put it in lost and found", "coffee").reply
    assert "as found" in ask("I found an umbrella on the bus, please report it").reply
    assert "Nothing like it" in ask("I lost my wallet, please report it", "cat").reply
    assert "may match the coffee cup" in ask("I lost my cup, has anyone handed it in?").reply
    assert "今天登记捡到的" in ask("我的雨伞丢了，帮我登记一下").reply
    assert "丢失的钱包" in ask("我捡到一个钱包，帮忙找失主").reply
    assert [report.has_photo for report in home.store.register.where()] == [False] * 5 + [True]
