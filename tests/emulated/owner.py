"""Runs in the guest. It starts the card's init, says what the last power cut left, and does its jobs.

It reports to `test_power.py` in JSON. The jobs are the product's own code and commands.
"""

import fcntl
import hashlib
import importlib
import json
import os
import pwd
import select
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, nullcontext
from pathlib import Path

from bimac.backup.export import export
from bimac.cli import main
from bimac.services.wifi import Network
from bimac.settings import paths
from bimac.settings.file import SettingsFile
from bimac.store import Store
from bimac.store.database import Database, insert_into
from bimac.system import wifi_helper
from bimac.system.trial import Releases

HOME, SERVICE = paths.HOME, pwd.getpwnam("bimac")
TRACES = [HOME / name for name in ("bimac.sqlite-journal", "staging", "restoring", "wiping")]
TRACES += [paths.RELEASES / name for name in ("incoming", "next", "trial")]
NOTHING = {"notes": [], "requests": [], "skills": [], "place": "", "networks": [], "journal": False}
ROWS = 20
INIT, RNDRESEEDCRNG = "/usr/lib/bimac/init", 0x5207
store, releases = Store(HOME), Releases()


def tell(**message):
    print(f"<<{json.dumps(message)}>>", flush=True)


def run(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout


@contextmanager
def as_service():
    os.setegid(SERVICE.pw_gid)
    os.seteuid(SERVICE.pw_uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)


def new_word():
    return uuid.uuid4().hex[:6]


def photo_of(text):
    return hashlib.shake_128(text.encode()).digest(40_000)


def stored_in(home):
    database = Store(home).database
    assert database.select("PRAGMA integrity_check")[0][0] == "ok"
    notes = database.select("SELECT text, photo FROM notes ORDER BY id")
    assert all(photo == photo_of(text) for text, photo in notes)
    return {
        "notes": [text for text, _ in notes],
        "requests": [request.steps[0].words for request in Store(home).history.where(order="id")],
        "skills": sorted(file.read_text() for file in home.glob("skills/*")),
        "place": SettingsFile(home).load().weather.place,
    }


def state():
    with as_service():
        stored = stored_in(HOME)
    networks = sorted(file.name for file in wifi_helper.CONNECTIONS.iterdir())
    version = (releases.current / "program/version").read_text() if releases.current.exists() else ""
    # Nothing promises to keep the journal, so it counts only where a wipe should have emptied it.
    journal = not stored["notes"] and bool(run("journalctl", "--quiet", "--identifier=owner"))
    return stored | {"networks": networks, "journal": journal, "release": version}


def fill(home):
    """In place of what it holds. The rows are written as version 0.2.0 wrote them."""
    (home / "bimac.sqlite").unlink(missing_ok=True)
    words = [new_word() for _ in range(ROWS)]
    with Database(home / "bimac.sqlite", 2).transaction() as connection:
        for text in words:
            both = {"at": 0, "photo": photo_of(text)}
            note = {"text": text, "subject": "", "caption": "", "embeddings": b""}
            insert_into(connection, "notes", both | note)
            request = {"transcript": text, "skill": "tell_time", "args": "{}", "outcome": "done", "reply": ""}
            insert_into(connection, "history", both | request)
    return {"notes": words, "requests": words}


def furnish(home):
    fill(home)
    (home / "skills").mkdir(exist_ok=True)
    (home / "skills/read-me.txt").write_text(new_word())
    SettingsFile(home).change({"search.wikipedia_url": "", "weather.place": new_word()})


# Each job gets ready, and returns the state before it, what it will change, and the deed.
def note():
    before, text = state(), new_word()
    changes = {"notes": [*before["notes"], text], "journal": False}
    return before, changes, lambda: store.notes.add(text, "", "", [[0]], photo_of(text))


def setting():
    place = new_word()
    return state(), {"place": place}, lambda: SettingsFile(HOME).change({"weather.place": place})


def migration():
    before = state()
    with as_service():
        before |= fill(HOME)
    return before | {"journal": False}, {}, store.notes.count


def restore():
    furnish(other := Path("/tmp/other"))
    (file := Path("/tmp/export.zip")).write_bytes(b"".join(export(other)))
    return state(), stored_in(other) | {"journal": False}, lambda: command("restore", file, "--yes")


def wipe():
    with as_service():
        furnish(HOME)
    wifi_helper.save_connection(Network(b"home", "password"), wifi_helper.CONNECTIONS)
    run("systemd-cat", "--identifier=owner", "echo", "something personal")
    run("journalctl", "--sync")
    return state(), NOTHING, lambda: command("wipe", "--yes")


def update():
    before = state()
    version = "two" if before["release"] == "one" else "one"
    changes = {"release": version, "notes": [*before["notes"], version]}
    return before, changes, lambda: command("update", paths.BOOT / f"{version}.release")


def failed_update():
    def deed():
        assert main(["update", str(paths.BOOT / "broken.release")]) == 1

    return state(), {}, deed


def command(*arguments):
    assert main(list(map(str, arguments))) == 0


def recover():
    traces = [path.name for path in TRACES if os.path.lexists(path)]
    if set(traces) & {"incoming", "next", "trial"}:
        run("systemctl", "start", "bimac")
        while run("systemctl", "is-active", "bimac") != "active\n":
            time.sleep(1)
    with as_service():
        command("contacts")  # Any command finishes a wipe or a restore.
    tell(traces=traces, state=state(), left=[path.name for path in TRACES[1:] if path.exists()])


def boot():
    """The test saves the machine's memory while this waits, and resumes from there after each cut."""
    for name in ("contacts", "restore", "update", "wipe"):
        importlib.import_module(f"bimac.cli.{name}")
    while not select.select([sys.stdin], [], [], 0.2)[0]:
        print("listening", flush=True)
    seed, *jobs = input().split()
    with Path("/dev/urandom").open("wb", 0) as pool:  # Or every boot would draw the same numbers.
        pool.write(seed.encode())
        fcntl.ioctl(pool, RNDRESEEDCRNG)
    if os.fork():
        os.execve(INIT, [INIT], {"TERM": "dumb"})
    while not paths.WIFI_SOCKET.exists():
        time.sleep(0.2)
    assert run("systemctl", "is-system-running", "--wait") == "running\n", run("systemctl", "--failed")
    run("install", "-d", "-m", "700", "-o", "bimac", "-g", "bimac", HOME)
    return jobs


def work(job):
    before, changes, deed = globals()[job]()
    os.sync()
    tell(before=before, after=before | changes)
    input()
    with nullcontext() if "update" in job else as_service():
        deed()
    tell(ended=job)
    input()


os.environ |= {"BIMAC_HOME": str(HOME), "PATH": "/usr/sbin:/usr/bin"}
jobs = boot()
recover()
for job in jobs:
    work(job)
