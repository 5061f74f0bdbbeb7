"""Reading an export, which may be damaged, far too large, or some other zip altogether."""

import io
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec

from bimac.backup.archive import FORMAT, MANIFEST, Manifest, Row, blob_name
from bimac.errors import DataError
from bimac.store.schema import MIGRATIONS, Layout

MAX_BYTES = 8_000_000_000
MEMBER_BYTES, MOST_ROWS = 64_000_000, 500_000
# Photos do not shrink, so only its text can make a real export much larger than its zip.
TEXT_BYTES, SWELLING = 200_000_000, 3
# An export from before there was a manifest. Its last tables came with schema 4.
FIRST_TABLES = ("history", "links", "outbox", "notes", "register", "contacts", "timers")
LATER_TABLES = ("routines", "reminders", "lists")


def damaged(cause: object) -> DataError:
    return DataError(
        f"the export is damaged ({cause}); export it again", f"导出文件已损坏（{cause}），请重新导出"
    )


@contextmanager
def naming_damage(part: str) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, RecursionError, ValueError) as error:
        raise damaged(f"{part}: {error}") from error


class Export:
    def __init__(self, file: IO[bytes]) -> None:
        if (size := file.seek(0, io.SEEK_END)) > MAX_BYTES:
            raise _too_large("the export", "导出文件", MAX_BYTES)
        self._zip = _open_zip(file)
        self._members = _members(self._zip)
        self.unpacked_bytes = sum(member.file_size for member in self._members.values())
        if self.unpacked_bytes > (most := min(MAX_BYTES, SWELLING * size + TEXT_BYTES)):
            raise _too_large("what the zip unpacks to", "解压后的内容", most)
        self.manifest = self._manifest()

    def read(self, name: str, limit: int = MEMBER_BYTES) -> bytes:
        if (member := self._member(name)).file_size > limit:
            raise _too_large(f"the export's {name}", f"导出文件里的{name}", limit)
        with naming_damage(name), self._zip.open(member) as stream:
            return stream.read(member.file_size + 1)

    def unpack(self, name: str, folder: Path) -> None:
        member, path = self._member(name), PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts:
            raise damaged(f"{name} leads out of its folder")
        (file := folder / path).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(0o700 if member.external_attr >> 16 & 0o100 else 0o600)
        with naming_damage(name), self._zip.open(member) as source, file.open("wb") as target:
            shutil.copyfileobj(source, target)

    def rows(self, table: str, layout: Layout) -> Iterator[Row]:
        """As the table holds them, photos and all."""
        data = self.read(name := f"{table}.json")
        if data.count(b"{") + data.count(b"[") > MOST_ROWS:
            raise DataError(f"the export's {name} has too many rows", f"导出文件里的{name}记录太多")
        with naming_damage(name):
            rows = msgspec.json.decode(data, type=list[Row])
        if self.manifest.rows[table] not in (len(rows), -1):
            raise damaged(f"{name} has {len(rows)} rows of {self.manifest.rows[table]}")
        for row in rows:
            blobs = {}
            for column in (each for each in layout.columns if each.type == "BLOB"):
                file = blob_name(table, row.get("id", 0), column.name)
                blobs[column.name] = self.read(file) if row.pop(f"has_{column.name}", False) else column.empty
            yield {key: _stored(value) for key, value in row.items()} | blobs

    def _member(self, name: str) -> ZipInfo:
        if not (member := self._members.get(name)):
            raise damaged(f"{name} is missing")
        if member.flag_bits & 1 or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise damaged(f"{name} has been encrypted, or packed in another way")
        if member.header_offset < 0:
            raise damaged("its start is missing")
        return member

    def _manifest(self) -> Manifest:
        if MANIFEST not in self._members:
            tables = [each for each in (*FIRST_TABLES, *LATER_TABLES) if f"{each}.json" in self._members]
            if "settings.toml" in self._members or not {*FIRST_TABLES} <= {*tables}:
                raise damaged(f"{MANIFEST} is missing") if len(tables) > 2 else _foreign()
            return Manifest(4 if "lists" in tables else 2, dict.fromkeys(tables, -1))
        with naming_damage(MANIFEST):
            manifest = msgspec.json.decode(self.read(MANIFEST), type=Manifest)
        if manifest.format > FORMAT or manifest.schema > len(MIGRATIONS):
            raise DataError(
                "the export is from a newer bimac; update this one first",
                "导出文件来自更新版本的bimac，请先升级",
            )
        return manifest


def _open_zip(file: IO[bytes]) -> ZipFile:
    try:
        return ZipFile(file)
    except (BadZipFile, NotImplementedError, ValueError) as error:
        file.seek(0)
        raise (damaged("it is cut short, or garbled") if file.read(2) == b"PK" else _foreign()) from error


def _members(archive: ZipFile) -> dict[str, ZipInfo]:
    """A browser may have unpacked it, and its owner zipped that folder again."""
    marks = [PurePosixPath(name) for name in archive.namelist() if PurePosixPath(name).name == "notes.json"]
    top = min((f"{mark.parent}/".removeprefix("./") for mark in marks), key=len, default="")
    return {each.filename.removeprefix(top): each for each in archive.infolist()}


def _stored(value: object) -> object:
    """Before there was a manifest, a column of JSON could be written out as part of the row."""
    return value if isinstance(value, str | int | float) else msgspec.json.encode(value).decode()


def _foreign() -> DataError:
    return DataError("this is not a zip that bimac exported", "这不是bimac导出的zip文件")


def _too_large(what: str, in_chinese: str, limit: int) -> DataError:
    megabytes = f"{limit / 1e6:.0f}" if limit > 1e6 else f"{limit / 1e6:g}"
    return DataError(f"{what} is over the limit of {megabytes} MB", f"{in_chinese}超过了{megabytes} MB的上限")
