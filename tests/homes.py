"""Homes with something in every table, and ways to look at what is in one."""

import random
from datetime import datetime

import numpy as np

from bimac.store.contacts import Contact
from bimac.store.outbox import State
from bimac.store.schema import MIGRATIONS, layouts
from bimac.store.volume import Level
from support import add_request, step

MARK = "marmalade"
PASSWORD = f"{MARK}-password"
WORDS = ["key", "蓝色的", "Zoë", "🙂", '"quoted"', "back\\slash", "two\nlines", "100%", "{braces}", "null"]
SKILL = f'description = "Feed the fish"\nexamples = ["feed the fish"]\nsay = "Fed {MARK}."\n'


def furnish(home, seed=0, most=4):
    """Every text of the owner's holds `MARK`."""
    chance, store = random.Random(seed), home.store

    def words():
        return " ".join([*chance.choices(WORDS, k=chance.randint(0, 4)), f"{MARK}{chance.randrange(10**9)}"])

    def photo():
        return chance.choice([None, MARK.encode() + chance.randbytes(chance.choice([10, 4000, 30_000]))])

    def vector():
        return np.float32([chance.random() for _ in range(4)])

    def message():
        key = store.outbox.add("email", words(), "ana@example.com", words(), words(), photo())
        store.outbox.move(key, State.QUEUED, chance.choice([State.SENT, State.FAILED, State.CANCELLED]))
        store.outbox.update(store.outbox.get(key).id, told=1)

    for add in (
        message,
        lambda: add_request(store, words(), photo=photo(), glance=(words(), words())),
        lambda: store.notes.add(words(), words(), words(), [vector(), vector()], photo()),
        lambda: store.register.add("lost", words(), words(), photo()),
        lambda: store.links.add("shop", words(), words(), f"https://shop.example/{MARK}", photo()),
        lambda: store.contacts.add_all([Contact(words(), words(), "phone", str(chance.randrange(10**10)))]),
        lambda: store.timers.start(3600, "zh", label=words()),
        lambda: store.reminders.add(words(), datetime(2031, 5, 6, 7, 8), "FREQ=DAILY", "en"),
        lambda: store.undo.recorded([store.lists], lambda: store.lists.add(words(), [words(), words()])),
        lambda: store.routines.save(words(), [step("remember", words(), note=words())]),
        lambda: store.lessons.teach(words(), "remember"),
    ):
        for _ in range(chance.randint(1, most)):
            add()
    store.meanings.of(store.register, lambda report: (report.item, [vector()]))
    store.volume.set(Level(chance.randrange(100)))
    store.last_bell.note(words())
    store.phones.insert(at=0, token_hash=f"{MARK}-hash", name=words())
    home.settings.change({"defaults.delivery_address": f"8 {MARK} Lane", "outputs": {"fan": {"pin": 5}}})
    home.settings.change(
        {"email.host": "127.0.0.1", "email.sender": "me@example.com", "email.password": PASSWORD}
    )
    home.settings.path.write_text(f"# was {PASSWORD}\n{home.settings.path.read_text()}")
    for name, content in {
        "skills/fish.toml": SKILL,
        "skills/bin/喂.sh": MARK,
        "tls/page.pem": PASSWORD,
    }.items():
        (file := home.folder / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, "utf-8")
    (home.folder / "skills/bin/喂.sh").chmod(0o755)


def files_of(home):
    files = (file for file in home.folder.rglob("*") if file.is_file() and file.parent.name != "locks")
    return {str(file.relative_to(home.folder)): file.read_bytes() for file in files}


def contents(home):
    """All that should outlast an export and a restore."""
    tables = layouts(len(MIGRATIONS)).keys() - {"revisions", "undo", "last_bell"}
    rows = {
        name: [*map(tuple, home.store.database.select(f"SELECT * FROM {name} ORDER BY id"))]
        for name in tables
    }
    return rows | {name: content for name, content in files_of(home).items() if name != "bimac.sqlite"}


def holders_of(home, words):
    """A byte search."""
    return [name for name, content in files_of(home).items() if words.encode() in content]
