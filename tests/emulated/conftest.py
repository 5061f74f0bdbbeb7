import shutil
import subprocess

import pytest
from guest import IMAGE, ROOT_FOLDER, Card

from bimac.models.bundle import Bundle
from bimac.system.release import pack
from support import require_program


@pytest.fixture(scope="session", autouse=True)
def bundle():
    """The one in the image."""
    require_program("qemu-system-aarch64")
    assert IMAGE.exists(), "run `make test-image`, which builds the image first"
    return Bundle.open(ROOT_FOLDER / "opt/bimac/bundle")


@pytest.fixture
def key(tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    return tmp_path / "key"


@pytest.fixture
def release_of(key, tmp_path):
    """Makes a release whose whole program is the given code."""

    def release_of(version, code):
        (package := tmp_path / "release/program/bimac").mkdir(parents=True, exist_ok=True)
        (package / "__main__.py").write_text(code)
        (package.parent / "version").write_text(version)
        pack(tmp_path / "release", version, key, file := tmp_path / f"{version}.release")
        return file

    return release_of


@pytest.fixture
def flash(tmp_path):
    """Makes an 8 GB card with more files on its boot partition."""

    def flash(text="", *files):
        (tmp_path / "bimac.txt").write_text(text, "utf-8-sig", newline="\r\n")
        return Card(tmp_path / "card.img", tmp_path / "bimac.txt", *files)

    yield flash
    for large in ("card.img", "card.memory"):
        (tmp_path / large).unlink(missing_ok=True)
    shutil.rmtree(tmp_path / "release", ignore_errors=True)
