"""Releases and their trial. `emulated/` repeats an update under the real unit."""

import itertools
import os
import shutil
import subprocess
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

from bimac.cli import update as command
from bimac.daemon.startup import prove_healthy
from bimac.errors import BimacError, HardwareError
from bimac.system.release import MANIFEST, SPARE_BYTES, pack
from bimac.system.trial import Releases
from support import require_program


class PowerCutError(BaseException):
    pass


class Appliance:
    """Stands in for systemd: it runs the unit's steps around a release that rewrites the database."""

    def __init__(self, folder):
        self.folder, self.keys = folder, folder / "release_keys"
        self.releases = Releases(folder / "releases", folder / "data")
        self.database = self.releases.home / "bimac.sqlite"
        self.releases.folder.mkdir()
        self.releases.home.mkdir()
        self.database.write_text("notes")
        for maker in ("trusted", "stranger"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / maker], check=True)
        shutil.copy(folder / "trusted.pub", self.keys)

    def release(self, version, maker="trusted"):
        (program := self.folder / version / "program").mkdir(parents=True, exist_ok=True)
        (program / "version").write_text(version)
        pack(program.parent, version, self.folder / maker, file := self.folder / f"{version}.release")
        return file

    def update(self, file):
        command.update(file, self.releases, self.keys)

    @property
    def running(self):
        links = [self.releases.folder / "trial/release", self.releases.current]
        return next(((link / "program/version").read_text() for link in links if link.is_dir()), "built-in")

    def start(self):
        self.releases.begin()
        if self.releases.is_on_trial:
            self.database.write_text(f"{self.database.read_text()}, migrated by {self.running}")
        if self.running == "broken":
            return self.start()
        return self.releases.passed()


@pytest.fixture
def appliance(tmp_path, monkeypatch):
    require_program("ssh-keygen")
    appliance, run = Appliance(tmp_path), subprocess.run
    monkeypatch.setattr(os, "sync", lambda: None)
    monkeypatch.setattr(
        subprocess,
        "run",
        lambda line, **options: appliance.start() if "systemctl" in line else run(line, **options),
    )
    return appliance


def test_updates_switch_and_keep_the_data(appliance):
    for version in ("one", "two"):
        appliance.update(appliance.release(version))
    assert (appliance.running, appliance.database.read_text()) == (
        "two",
        "notes, migrated by one, migrated by two",
    )
    assert len(list(appliance.releases.folder.iterdir())) == 2  # the release, and the link to it


def test_an_update_needs_no_room_for_what_has_not_changed(appliance, monkeypatch):
    for version in ("one", "two", "three"):
        (appliance.folder / version / "bundle").mkdir(parents=True)
        (appliance.folder / version / "bundle/weights").write_bytes(bytes(5000))
    appliance.update(appliance.release("one"))
    weights = appliance.releases.current / "bundle/weights"
    first = weights.stat().st_ino
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=SPARE_BYTES + 1000))
        appliance.update(appliance.release("two"))
        assert (appliance.running, weights.stat().st_ino) == ("two", first)
        weights.write_bytes(b"!" * 5000)  # A file that the card has damaged is not kept.
        with pytest.raises(BimacError, match="needs 300 MB free"):
            appliance.update(appliance.release("three"))
    appliance.update(appliance.release("three"))
    assert weights.read_bytes() == bytes(5000)


def test_an_unhealthy_release_goes_back_with_its_database(appliance):
    appliance.update(appliance.release("one"))
    with pytest.raises(BimacError, match="not healthy"):
        appliance.update(appliance.release("broken"))
    assert (appliance.running, appliance.database.read_text()) == ("one", "notes, migrated by one")


@pytest.mark.parametrize("version", ["one", "broken"])
def test_a_power_cut_at_any_step_leaves_a_release_with_its_own_data(appliance, version, monkeypatch):
    file, rename = appliance.release(version), Path.rename
    for cut_at in itertools.count():
        steps = itertools.count()

        def step(steps=steps, cut_at=cut_at):
            if next(steps) == cut_at:
                raise PowerCutError

        with monkeypatch.context() as patch:
            patch.setattr(os, "sync", step)
            patch.setattr(Path, "rename", lambda old, new, step=step: (step(), rename(old, new)))
            try:
                appliance.update(file)
                break
            except BimacError:
                break
            except PowerCutError:
                pass
        appliance.start()
        assert (appliance.running, appliance.database.read_text()) in [
            ("built-in", "notes"),
            ("one", "notes, migrated by one"),
        ]
        appliance.releases.current.unlink(missing_ok=True)
        appliance.database.write_text("notes")
    assert cut_at >= 8


def test_half_a_release_is_removed_at_the_next_start_unless_it_is_being_unpacked(appliance):
    (appliance.releases.incoming / "bundle").mkdir(parents=True)
    with FileLock(appliance.releases.lock):
        appliance.start()
        assert appliance.releases.incoming.exists()
    appliance.start()
    assert not appliance.releases.incoming.exists()


def rewritten(file, name, content):
    with zipfile.ZipFile(file) as old:
        members = {member: old.read(member) for member in old.namelist()} | {name: content}
    with zipfile.ZipFile(file, "w") as new:
        for member, data in members.items():
            new.writestr(member, data)
    return file


def test_only_what_a_trusted_key_signed_is_installed(appliance):
    def refused(file, cause):
        with pytest.raises(BimacError, match=cause):
            appliance.update(file)
        assert list(appliance.releases.folder.iterdir()) == []

    refused(appliance.release("one", maker="stranger"), "not signed by a key")
    refused(rewritten(appliance.release("one"), MANIFEST, '{"version": "one", "files": {}}'), "not signed")
    refused(rewritten(appliance.release("one"), "program/version", "two"), "changed after signing")
    os.truncate(file := appliance.release("one"), 500)
    refused(file, "not a whole bimac release")
    appliance.update(rewritten(appliance.release("one"), "program/extra.py", "unsigned"))
    assert [file.name for file in (appliance.releases.current / "program").iterdir()] == ["version"]
    appliance.keys.write_text("")
    with pytest.raises(BimacError, match="not signed"):
        appliance.update(appliance.release("two"))


def test_health_means_a_right_call_the_data_and_the_same_parts(assistant, home):
    prove_healthy(assistant, {})
    with pytest.raises(BimacError, match="cannot use the camera"):
        prove_healthy(assistant, {"camera": HardwareError()})
    home.store.database.run("PRAGMA user_version = 99")
    with pytest.raises(BimacError, match="newer bimac"):
        prove_healthy(assistant, {})
