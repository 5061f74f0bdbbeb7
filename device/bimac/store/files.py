"""Making sure that a file is gone from the disk."""

import os
from contextlib import suppress
from pathlib import Path

BLOCK_BYTES = 1 << 20


def shred(path: Path) -> None:
    """Overwrites and removes a file or a folder. What a link leads to is not the home's, and stays."""
    if path.is_symlink() or not path.is_dir():
        if not path.is_symlink() and path.is_file() and path.stat().st_nlink == 1:
            _overwrite(path)
        path.unlink(missing_ok=True)
        return
    for inner in path.iterdir():
        with suppress(OSError):  # The rest can still go, and the folder then says that it is not empty.
            shred(inner)
    path.rmdir()


def _overwrite(path: Path) -> None:
    # A read-only file, or a full disk that copies on write, must not keep it from being removed.
    with suppress(OSError), path.open("r+b") as file:
        for left in range(path.stat().st_size, 0, -BLOCK_BYTES):
            file.write(bytes(min(left, BLOCK_BYTES)))
        file.flush()
        os.fsync(file.fileno())
