import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from bimac.errors import StoreError
from bimac.store import Store, clock, database, schema
from bimac.store.history import History
from bimac.store.outbox import State
from servers import Gateway, Twilio
from support import ROOT, add_request, read_only, step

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
    later = [*schema.MIGRATIONS, "ALTER TABLE register ADD place; SELECT broken"]
    for module in (database, schema):
        monkeypatch.setattr(module, "MIGRATIONS", later)
    with pytest.raises(StoreError):
        home.store.register.where()
    later[-1] = "ALTER TABLE register ADD place"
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
    assert "may match the cup" in ask("I lost my cup, has anyone handed it in?").reply
    assert "今天登记捡到的" in ask("我的雨伞丢了，帮我登记一下").reply
    assert "丢失的钱包" in ask("我捡到一个钱包，帮忙找失主").reply
    assert [report.has_photo for report in home.store.register.where()] == [False] * 5 + [True]
    assert [report.match for report in home.store.register.where()] == [3, 2, 1, 0, 0, 0]


def test_a_report_is_embedded_once_and_its_meaning_goes_with_it(home):
    store, asked = home.store, []

    def meanings(among="1"):
        return store.meanings.of(
            store.register, lambda row: asked.append(row.item) or (row.item, [[row.id]]), among
        )

    for kind, item in (("lost", "scarf"), ("found", "hat"), ("lost", "key")):
        store.register.add(kind, item, "", None)
        ids, labels, vectors = meanings("kind = 'lost'")
    assert (asked, ids, labels, list(vectors)) == (["scarf", "hat", "key"], [3, 1], ["key", "scarf"], [3, 1])
    store.register.delete(3)
    assert [row["label"] for row in store.database.select("SELECT label FROM meanings")] == ["scarf", "hat"]


def test_a_note_without_embeddings_gets_them_even_on_a_full_disk(home, monkeypatch):
    notes, vectors = home.store.notes, {"a": np.float32([1, 0]), "b": np.float32([0, 1])}
    for text in "ab":
        notes.add(text, "", "", [vectors[text]], None)
    notes.edit(2, "a")
    with monkeypatch.context() as patch:
        read_only(patch)
        assert notes.likeness(vectors["a"], vectors.get) == {1: 1, 2: 1}
    notes.likeness(vectors["a"], vectors.get)
    assert notes.likeness(vectors["b"], None) == {1: 0, 2: 0}


def test_the_same_search_of_the_notes_sees_what_another_process_has_changed(home):
    wanted, other = np.float32([1, 0]), Store(home.folder).notes
    other.add("first", "", "", [wanted], None)
    assert home.store.notes.likeness(wanted, None) == {1: 1.0}
    other.delete(1)
    other.add("second", "", "", [-wanted], None)
    assert home.store.notes.likeness(wanted, None) == {2: -1.0}


def test_a_search_takes_its_words_as_text_and_counts_its_pages(home):
    notes = home.store.notes
    for text in ["100% wool", "100 wool", "a_b", "蓝色的钥匙", *["Spare Key"] * 7]:
        notes.add(text, "", "", [], None)
    totals = {
        words: notes.search(words).total
        for words in ("", "%", "_", "'", "!", "钥匙", "key spare", "key wool")
    }
    assert list(totals.values()) == [11, 1, 1, 0, 0, 1, 7, 0]
    last = notes.search("key", page=9, size=3)
    assert ([row.id for row in last.rows], last.number, last.pages) == ([5], 2, 3)
    home.store.routines.save("bedtime", [step("tell_time", "What time is it")])
    assert [home.store.routines.search(words).total for words in ("what bed", "skill")] == [1, 0]


def test_a_revision_follows_its_own_table_in_any_process(home):
    home.store.routines.save("one", [])
    before = home.store.routines.revision()
    add_request(home.store, "hello")
    assert (home.store.routines.revision(), len(home.store.routines.every())) == (before, 1)
    Store(home.folder).routines.save("two", [])
    assert len(home.store.routines.every()) == 2


def test_on_a_nearly_full_disk_only_photos_are_left_out(ask, home, gateway, monkeypatch):
    monkeypatch.setattr(database, "RESERVE_BYTES", 10**18)
    assert ask("Remember that the ladder is in the shed", "cat").reply.endswith("so I kept no photo.")
    assert ask("Text 555-010-4477 that the gate is open", "cat").outcome == "done"
    assert ask("I found an umbrella on the bus, please report it", "cat").outcome == "done"
    assert ask("Remember this", "cat").outcome == "failed"
    rows = home.store.notes.where() + home.store.register.where() + home.store.history.where()
    assert [row.has_photo for row in rows] == [False] * 6
