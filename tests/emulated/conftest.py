import shutil

import pytest
from guest import IMAGE, ROOT_FOLDER, Card

from bimac.models.bundle import Bundle
from support import require_program


@pytest.fixture(scope="session", autouse=True)
def bundle():
    """The one in the image."""
    require_program("qemu-system-aarch64")
    assert IMAGE.exists(), "run `make test-image`, which builds the image first"
    return Bundle.open(ROOT_FOLDER / "opt/bimac/bundle")


@pytest.fixture
def flash(tmp_path):
    """Makes an 8 GB card with more files on its boot partition."""

    def flash(text="", *files):
        (tmp_path / "bimac.txt").write_text(text, "utf-8-sig", newline="\r\n")
        return Card(tmp_path / "card.img", tmp_path / "bimac.txt", *files)

    yield flash
    (tmp_path / "card.img").unlink(missing_ok=True)
    shutil.rmtree(tmp_path / "release", ignore_errors=True)
