"""Each boot checks what the last power cut left, and ends in the next. `owner.py` is the guest's half.

A cut is aimed by counting writes to the card, so it falls within its job however busy this machine is.
"""

import json
import math
import os
import random
import uuid
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import pexpect
from guest import NO_DAEMON, Guest

SCALE = float(os.environ.get("SOAK_SCALE", 1))
FIRST_BOOTS, BOOTS = 8, 12
GROWING_WRITES = 40
JOBS = {"update": 12, "failed_update": 6, "note": 8, "setting": 6, "migration": 16, "restore": 16, "wipe": 16}
ACKNOWLEDGED = 1 / 6  # This share of a job's cuts come the moment that it has ended.
# What a job leaves on the card only while it is under way.
TRACES = {
    "migration": {"bimac.sqlite-journal"},
    "update": {"incoming", "next", "trial"},
    "restore": {"staging", "restoring"},
    "wipe": {"wiping"},
}
# The card's own init and systemd, up to the root helper's socket. `owner.py` starts the unit when it must.
UNNEEDED = ["ldconfig", "systemd-sysusers", "systemd-timesyncd", "systemd-udev-trigger"]
SHORT_BOOT = "init=/bin/sh mitigations=off systemd.unit=bimac-wifi.socket"
SHORT_BOOT += "".join(f" systemd.mask={unit}.service" for unit in UNNEEDED)
START_OWNER = "mount -r /dev/vda1 /mnt; cp /mnt/owner.py /run; umount /mnt; "
START_OWNER += "PYTHONPATH=/opt/bimac/program exec python3 /run/owner.py"
# A release without models, which take minutes to load here. On trial, it changes the data.
DAEMON = """
import hashlib, os, sqlite3, sys, time, systemd.daemon
if sys.argv[1] != "run":
    sys.exit()
if os.path.islink("/var/lib/bimac-releases/trial/release"):
    with sqlite3.connect("/var/lib/bimac/bimac.sqlite") as database:
        photo = hashlib.shake_128(b"{0}").digest(40_000)
        database.execute("INSERT INTO notes VALUES (NULL, 0, '{0}', '', '', x'', ?)", [photo])
assert "{0}" != "broken"
while systemd.daemon.notify("READY=1\\nWATCHDOG=1"):
    time.sleep(5)
"""


def scaled(count):
    return max(1, round(count * SCALE))


def spread(count, rng):
    """One share from each of so many equal parts."""
    return [(index + rng.random()) / count for index in range(count)]


def plan(rng):
    """Each cut's kind, and the share of that job's writes that it lets through."""
    cuts = []
    for job, count in JOBS.items():
        late = math.ceil(count * ACKNOWLEDGED)
        cuts += [(job, share) for share in spread(scaled(count - late), rng) + [math.inf] * scaled(late)]
    cuts += [("boot", share) for share in spread(scaled(BOOTS), rng)]
    rng.shuffle(cuts)
    return cuts


def hear(guest):
    is_fault = guest.console.expect([r"<<(.*?)>>", r"Traceback[\s\S]*?\n\w.*\n"])
    assert not is_fault, guest.console.after
    return json.loads(guest.console.match[1])


class Witness:
    """Knows the states that the card may be in."""

    def __init__(self, card):
        self.card, self.memory = card, card.file.with_suffix(".memory")
        self.allowed, self.last_job = [], ""
        self.writes, self.tally = {}, defaultdict(Counter)

    def save_memory(self):
        """Up to here, a boot reads only the partitions that never change. It takes most of the time."""
        with Guest(self.card, arguments=SHORT_BOOT) as guest:
            guest.console.expect("# ")
            guest.console.sendline(START_OWNER)
            guest.console.expect("listening")
            guest.save_memory(self.memory)

    def guest(self, cut_at=math.inf):
        return Guest(self.card, arguments=SHORT_BOOT, cut_at=cut_at, memory=self.memory)

    def boot(self, guest, *jobs):
        guest.console.expect("listening")  # What is typed before it has resumed is lost.
        guest.console.sendline(" ".join([uuid.uuid4().hex, *jobs]))
        found = hear(guest)
        assert found["state"] in (self.allowed or [found["state"]]) and found["left"] == []
        if self.last_job:
            self.tally[self.last_job].update(f"left {trace}" for trace in found["traces"])
            if len(self.allowed) == 2 and self.allowed[0] != self.allowed[1]:
                self.tally[self.last_job][("undone", "finished")[self.allowed.index(found["state"])]] += 1
        self.allowed, self.last_job = [found["state"]], ""

    def work(self, guest, job, share=math.inf):
        states, start = hear(guest), guest.writes
        self.allowed, self.last_job = [states["before"], states["after"]], job
        guest.cut_at = start + share * self.writes.get(job, 1)
        guest.console.sendline()
        assert hear(guest) == {"ended": job}
        self.allowed = [states["after"]]
        self.writes[job] = guest.writes - start

    def rehearse(self):
        """Each job once, to count its writes."""
        with self.guest() as guest:
            self.boot(guest, *JOBS)
            self.writes["boot"] = guest.writes
            for job in JOBS:
                self.work(guest, job)
                guest.console.sendline()
        self.last_job = ""
        print("writes:", self.writes)

    def cut(self, kind, share):
        """A job that ends sooner than expected is cut at its end, and counted so."""
        jobs, moment = [kind] * (kind in JOBS), "within"
        with self.guest(math.inf if jobs else share * self.writes[kind]) as guest, suppress(pexpect.EOF):
            self.boot(guest, *jobs)
            for job in jobs:
                self.work(guest, job, share)
            moment = "at its end"
        assert moment != "within" or guest.writes >= guest.cut_at, "the guest died by itself"
        self.tally[kind][f"cut {moment}"] += 1
        print(f"{kind}: cut {moment}, at write {guest.writes}", flush=True)


def test_12_power_cuts_lose_nothing_acknowledged_and_leave_it_bootable(flash, key, release_of):
    releases = [release_of(version, DAEMON.format(version)) for version in ("one", "two", "broken")]
    public = key.with_suffix(".pub").read_text()
    card = flash(f"release_key = {public}", Path(__file__).with_name("owner.py"), *releases)
    witness, rng, system = Witness(card), random.Random(0), card.system_digest()

    for share in spread(scaled(FIRST_BOOTS), rng):  # Each gets further with growing the data partition.
        with Guest(card, arguments=NO_DAEMON, cut_at=GROWING_WRITES**share) as guest:
            guest.console.expect(pexpect.EOF)
        assert guest.writes >= guest.cut_at
        witness.tally["first boot"]["cut within"] += 1
        print(f"first boot: cut at write {guest.writes}")
    witness.save_memory()
    witness.rehearse()
    for kind, share in plan(rng):
        witness.cut(kind, share)
    with witness.guest() as guest:
        witness.boot(guest)
    print(*(f"{kind}: {dict(sorted(counts.items()))}" for kind, counts in witness.tally.items()), sep="\n")

    with Guest(card) as guest:  # a whole boot, as the card ships it
        assert guest.log_in().run("systemctl is-system-running --wait || systemctl --failed") == "running"
        assert guest.run("systemctl is-active bimac") == "active"
        assert int(guest.run("df --output=size -BM /var | tail -1").strip("M")) > 2000
    assert "unusable" not in card.file.with_suffix(".log").read_text()
    assert card.system_digest() == system
    for job, traces in TRACES.items():
        assert SCALE < 0.5 or any(witness.tally[job][f"left {trace}"] for trace in traces), job
