"""The SQLite file, and its tables as structs. Any thread or process may use it."""

import re
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from bimac.errors import StoreError
from bimac.store import gate
from bimac.store.schema import MIGRATIONS, migrate, version_of

Row = TypeVar("Row")

RESERVE_BYTES = 20_000_000  # Even deleting needs room, for SQLite's journal.
WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
MOST_WORDS = 20  # of a search


class Database:
    def __init__(self, file: Path, schema: int | None = None) -> None:
        """By default, it is brought to the latest schema."""
        self.file, self._schema = file, schema

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk by the time the block ends."""
        try:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with gate.shared(self.file.parent), closing(self._connect()) as connection:
                connection.row_factory = sqlite3.Row
                # EXTRA also syncs the journal's removal, and secure_delete overwrites what is deleted.
                for pragma in ("synchronous = EXTRA", "secure_delete = ON"):
                    connection.execute(f"PRAGMA {pragma}")
                self._migrate(connection)
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                written = _watch_writes(connection) if write and self._schema is None else set()
                yield connection
                if written and connection.total_changes:
                    connection.executemany(
                        "INSERT OR REPLACE INTO revisions (name, revision) VALUES (?, random())",
                        [[name] for name in written],
                    )
                connection.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"cannot use {self.file}: {error}") from error

    def is_nearly_full(self) -> bool:
        return self.file.parent.exists() and shutil.disk_usage(self.file.parent).free < RESERVE_BYTES

    def run(self, sql: str, *parameters: Any) -> int:
        """The number of rows that changed."""
        with self.transaction() as connection:
            return connection.execute(sql, parameters).rowcount

    def select(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        with self.transaction(write=False) as connection:
            return connection.execute(sql, parameters).fetchall()

    def _connect(self) -> sqlite3.Connection:
        if not self.file.exists():
            self.file.touch(mode=0o600)
        return sqlite3.connect(self.file, timeout=10, isolation_level=None)

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if (version := version_of(connection)) > len(MIGRATIONS):
            raise StoreError(f"{self.file} has schema {version}, from a newer bimac; update bimac")
        if version != (wanted := self._schema or len(MIGRATIONS)):
            migrate(connection, wanted)


def _watch_writes(connection: sqlite3.Connection) -> set[str]:
    """It gains the name of each table that a statement writes to."""
    written = set()

    def note(action: int, table: str | None, *_: str | None) -> int:
        if action in WRITES and table:
            written.add(table)
        return sqlite3.SQLITE_OK

    connection.set_authorizer(note)
    return written


def is_damage(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def insert_into(connection: sqlite3.Connection, table: str, row: Mapping[str, Any]) -> int:
    """The new row's id."""
    sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return connection.execute(sql, [*row.values()]).lastrowid or 0


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    total: int
    number: int
    """From 0."""
    pages: int


class Table(Generic[Row]):
    """Rows as structs. A photo is fetched only on demand; `has_photo` says whether there is one."""

    name: str
    row: type[Row]
    in_json: tuple[str, ...] = ()
    """The columns that hold JSON."""
    searched: tuple[str, ...] = ()
    """The columns that hold the owner's words."""
    order = "id DESC"
    """Of a search."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._fields = [field.name for field in msgspec.structs.fields(self.row)]  # type: ignore[arg-type]

    def where(
        self, condition: str = "1", *parameters: Any, limit: int = -1, offset: int = 0, order: str = "id DESC"
    ) -> list[Row]:
        """Newest first. Reading makes no file, so `bimac decide` leaves none behind."""
        if not self.database.file.exists():
            return []
        columns = ", ".join(
            "photo NOTNULL AS has_photo" if name == "has_photo" else name for name in self._fields
        )
        sql = f"SELECT {columns} FROM {self.name} WHERE {condition} ORDER BY {order} LIMIT ? OFFSET ?"
        rows = self.database.select(sql, *parameters, limit, offset)
        decoded = (
            dict(row) | {name: msgspec.json.decode(row[name]) for name in self.in_json} for row in rows
        )
        return [msgspec.convert(row, self.row, strict=False) for row in decoded]

    def get_row(self, row_id: int) -> Row | None:
        return next(iter(self.where("id = ?", row_id)), None)

    def count(self, condition: str = "1", *parameters: Any) -> int:
        sql = f"SELECT count(*) FROM {self.name} WHERE {condition}"
        return self.database.select(sql, *parameters)[0][0] if self.database.file.exists() else 0

    def search(
        self, words: str = "", page: int = 0, size: int = 30, among: str = "1", parameters: Sequence[Any] = ()
    ) -> Page[Row]:
        """The rows that hold every word. A page past the last gives the last."""
        patterns = [f"%{re.sub(r'[%_!]', lambda mark: '!' + mark[0], word[:200])}%" for word in words.split()]
        patterns = patterns[:MOST_WORDS]
        text = " || ' ' || ".join(self.searched) or "''"
        condition = " AND ".join([f"({among})", *[f"{text} LIKE ? ESCAPE '!'"] * len(patterns)])
        total = self.count(condition, *parameters, *patterns)
        pages = max(1, -(-total // size))
        page = min(max(page, 0), pages - 1)
        rows = self.where(condition, *parameters, *patterns, limit=size, offset=page * size, order=self.order)
        return Page(rows, total, page, pages)

    def revision(self) -> tuple[int, ...]:
        """It changes whenever any process changes this table, or replaces the file."""
        sql = "SELECT revision FROM revisions WHERE name IN ('', ?) ORDER BY name"
        rows = self.database.select(sql, self.name) if self.database.file.exists() else []
        return tuple(row[0] for row in rows)

    def insert(self, **values: Any) -> int:
        """The new row's id."""
        row = dict(zip(values, self._parameters(values), strict=True))
        with self.database.transaction() as connection:
            return insert_into(connection, self.name, row)

    def update(self, row_id: int, **values: Any) -> None:
        sql = f"UPDATE {self.name} SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?"
        self.database.run(sql, *self._parameters(values), row_id)

    def delete(self, row_id: int) -> bool:
        return bool(self.database.run(f"DELETE FROM {self.name} WHERE id = ?", row_id))

    def erase(self, connection: sqlite3.Connection, row: Any) -> bool:
        """This table's part in deleting a row for good. False if it cannot go now."""
        return bool(connection.execute(f"DELETE FROM {self.name} WHERE id = ?", [row.id]).rowcount)

    def words_of(self, row: Row) -> list[str]:
        """A request that holds any of these is deleted along with the row."""
        return [getattr(row, name) for name in self.searched]

    def take_back(self, row_id: int) -> bool:
        """For a correction. False if it is too late."""
        return self.delete(row_id)

    def photo(self, row_id: int) -> bytes | None:
        if "has_photo" not in self._fields:
            return None
        rows = self.database.select(f"SELECT photo FROM {self.name} WHERE id = ?", row_id)
        return rows[0]["photo"] if rows else None

    def keep_newest(self, rows: int, photos: int, among: str = "1") -> None:
        older = f"id IN (SELECT id FROM {self.name} WHERE {among} ORDER BY id DESC LIMIT -1 OFFSET ?)"
        with self.database.transaction() as connection:
            connection.execute(f"DELETE FROM {self.name} WHERE {older}", [rows])
            connection.execute(
                f"UPDATE {self.name} SET photo = NULL WHERE {older} AND photo NOTNULL", [photos]
            )

    def _parameters(self, values: dict[str, Any]) -> list[Any]:
        if values.get("photo") and self.database.is_nearly_full():
            raise StoreError(f"the disk of {self.database.file} is full; delete some notes on the phone page")
        return [
            msgspec.json.encode(value).decode() if name in self.in_json else value
            for name, value in values.items()
        ]
