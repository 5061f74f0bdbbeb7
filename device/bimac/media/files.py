"""Reading and writing the files that users name and save."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bimac.errors import InputError

# What Windows saves text as, in English and in Chinese.
ENCODINGS = ["utf_8", "utf_16", "gb18030", "big5", "cp1252"]


def require_file(file: Path, role: str) -> None:
    """A pipe or a device would block a decoder forever, and an empty file would only puzzle it."""
    try:
        status = file.stat()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the {role} {file}: {getattr(error, 'strerror', error)}") from error
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"the {role} {file} is not a regular file")
    if not status.st_size:
        raise InputError(f"the {role} {file} is empty")


def decode_text(data: bytes) -> str | None:
    import charset_normalizer  # The camera's process needs none.

    decoded = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best()
    return None if decoded is None else str(decoded)


@contextmanager
def replacing(file: Path) -> Iterator[BinaryIO]:
    """The old file stays until the new one is whole. That is for its owner alone, as it may hold secrets."""
    descriptor, partial = tempfile.mkstemp(dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
        Path(partial).replace(file)
        with suppress(OSError):  # Not every folder can be read, or synced.
            sync(file.parent)
    finally:
        Path(partial).unlink(missing_ok=True)


def sync(path: Path) -> None:
    """A file's bytes, or the names in a folder."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
