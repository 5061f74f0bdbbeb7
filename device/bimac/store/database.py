"""The SQLite file and its versioned schema. Any thread or process may use it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from bimac.errors import StoreError
from bimac.store.steps_from_schema_2 import steps_of_request, steps_of_routine

Row = TypeVar("Row")

# The schema's version is the number of these that have run. Never edit one that was released: add the next.
MIGRATIONS = [file.read_text() for file in sorted(Path(__file__).with_name("migrations").glob("*.sql"))]

RESERVE_BYTES = 20_000_000  # Even deleting needs room, for SQLite's journal.


class Database:
    def __init__(self, file: Path, schema: int | None = None) -> None:
        """By default, it is brought to the latest schema."""
        self.file, self._schema = file, schema

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk by the time the block ends."""
        try:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.file.exists():
                self.file.touch(mode=0o600)
            with closing(sqlite3.connect(self.file, timeout=10, isolation_level=None)) as connection:
                connection.row_factory = sqlite3.Row
                # EXTRA also syncs the journal's removal, and secure_delete overwrites what is deleted.
                for pragma in ("synchronous = EXTRA", "secure_delete = ON"):
                    connection.execute(f"PRAGMA {pragma}")
                if _version(connection) != len(MIGRATIONS[: self._schema]):
                    self._migrate(connection)
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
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

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if (version := _version(connection)) > len(MIGRATIONS):
            raise StoreError(f"{self.file} has schema {version}, from a newer bimac; update bimac")
        connection.execute("PRAGMA auto_vacuum = FULL")
        connection.execute("BEGIN IMMEDIATE")
        for function in (steps_of_request, steps_of_routine):
            connection.create_function(function.__name__, -1, function)
        version = _version(connection)  # Another process may have been first.
        for migration in MIGRATIONS[version : self._schema]:
            for statement in migration.split(";"):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS[: self._schema])}")
        connection.execute("COMMIT")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


class Table(Generic[Row]):
    """Rows as structs. A photo is fetched only on demand; `has_photo` says whether there is one."""

    name: str
    row: type[Row]
    in_json: tuple[str, ...] = ()
    """The columns that hold JSON."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._fields = [field.name for field in msgspec.structs.fields(self.row)]  # type: ignore[arg-type]

    def where(self, condition: str = "1", *parameters: Any, limit: int = -1, offset: int = 0) -> list[Row]:
        """Newest first. Reading makes no file, so `bimac decide` leaves none behind."""
        if not self.database.file.exists():
            return []
        columns = ", ".join(
            "photo NOTNULL AS has_photo" if name == "has_photo" else name for name in self._fields
        )
        sql = f"SELECT {columns} FROM {self.name} WHERE {condition} ORDER BY id DESC LIMIT ? OFFSET ?"
        rows = self.database.select(sql, *parameters, limit, offset)
        decoded = (
            dict(row) | {name: msgspec.json.decode(row[name]) for name in self.in_json} for row in rows
        )
        return [msgspec.convert(row, self.row, strict=False) for row in decoded]

    def insert(self, **values: Any) -> int:
        """The new row's id."""
        sql = f"INSERT INTO {self.name} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        with self.database.transaction() as connection:
            return connection.execute(sql, self._parameters(values)).lastrowid or 0

    def update(self, row_id: int, **values: Any) -> None:
        sql = f"UPDATE {self.name} SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?"
        self.database.run(sql, *self._parameters(values), row_id)

    def delete(self, row_id: int) -> bool:
        return bool(self.database.run(f"DELETE FROM {self.name} WHERE id = ?", row_id))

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
