"""A home as a zip, a piece at a time. It needs no room on the disk."""

import io
import logging
from collections.abc import Generator, Iterator
from itertools import chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec
import tomlkit

from bimac.backup.archive import (
    LEFT_BEHIND,
    MANIFEST,
    PHONES,
    SEALED,
    SETTINGS,
    SKILLS,
    TLS,
    Manifest,
    blob_name,
)
from bimac.backup.rows import Rows
from bimac.backup.sealing import Secrets, seal
from bimac.errors import StoreError
from bimac.settings.file import SettingsFile
from bimac.settings.keys import KEYS
from bimac.store import Store
from bimac.store.files import BLOCK_BYTES
from bimac.store.schema import Layout, layouts

log = logging.getLogger(__name__)


def export(folder: Path, passphrase: str = "") -> Iterator[bytes]:
    """A database that cannot be opened is refused by this call, before any byte is given."""
    pieces = _pieces(folder, passphrase)
    return chain([next(pieces)], pieces)


class Pipe(io.RawIOBase):
    """What a ZipFile has written, until it is taken."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _pieces(folder: Path, passphrase: str) -> Iterator[bytes]:
    pipe = Pipe()
    try:
        with Rows(Store(folder).database) as rows, ZipFile(pipe, "w", ZIP_DEFLATED) as archive:
            for _ in _write(archive, folder, rows, passphrase):
                if piece := pipe.take():
                    yield piece
    except OSError as error:
        raise StoreError(f"cannot read {error.filename or folder}: {error.strerror}") from error
    yield pipe.take()


def _write(archive: ZipFile, folder: Path, rows: Rows, passphrase: str) -> Iterator[None]:
    """It pauses whenever there is something to take."""
    settings, secrets = _open_settings(folder)
    archive.writestr(SETTINGS, settings)
    files, counts = [SETTINGS], {}
    if passphrase:
        whole = (folder / SETTINGS).read_bytes() if (folder / SETTINGS).exists() else b""
        tls = {file.name: file.read_bytes() for file in (folder / TLS).glob("*") if file.is_file()}
        archive.writestr(SEALED, seal(Secrets(whole, list(rows.of(PHONES)), tls), passphrase))
        files.append(SEALED)
    yield
    for file in sorted(filter(Path.is_file, (folder / SKILLS).rglob("*"))):
        files.append(file.relative_to(folder).as_posix())
        yield from _write_file(archive, file, files[-1])
    for table, layout in layouts(rows.schema).items():
        if table not in (*LEFT_BEHIND, PHONES):
            counts[table] = yield from _write_table(archive, table, layout, rows)
    if rows.is_damaged:
        log.warning("the database is damaged, so the export holds only what could be read")
    manifest = Manifest(rows.schema, counts, files, secrets, rows.is_damaged)
    archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))


def _open_settings(folder: Path) -> tuple[str, list[str]]:
    """Without comments or secrets, and the names of those secrets."""
    values = SettingsFile(folder).readable_values()
    secrets = [
        key.path for key in KEYS.values() if key.secret and values.get(key.section, {}).pop(key.name, "")
    ]
    return tomlkit.dumps(values), secrets


def _write_file(archive: ZipFile, file: Path, name: str) -> Iterator[None]:
    member = ZipInfo.from_file(file, name, strict_timestamps=False)
    member.compress_type = ZIP_DEFLATED
    with file.open("rb") as source, archive.open(member, "w") as target:
        while block := source.read(BLOCK_BYTES):
            target.write(block)
            yield


def _write_table(archive: ZipFile, table: str, layout: Layout, rows: Rows) -> Generator[None, None, int]:
    """Returns the number of rows."""
    lines = []
    for row in rows.of(table):
        for column in (each.name for each in layout.columns if each.type == "BLOB"):
            row[f"has_{column}"] = bool(blob := row.pop(column, None))
            if blob:
                # Level 0, since a phone cannot unpack a stored file whose size comes after it.
                archive.writestr(blob_name(table, row["id"], column), blob, compresslevel=0)
                yield
        lines.append(msgspec.json.encode(row))
    archive.writestr(f"{table}.json", b"[\n%b\n]\n" % b",\n".join(lines))
    yield
    return len(lines)
