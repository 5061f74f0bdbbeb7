"""Starting again from a damaged database, with every row that can still be read."""

import os
import sqlite3
import uuid
from contextlib import closing, suppress
from pathlib import Path

from bimac.store.database import Database


def damaged_copies(database: Database) -> list[Path]:
    return list(database.file.parent.glob(f"{database.file.name}.damaged-*"))


def salvage(database: Database) -> bool:
    """Whether it was damaged. The damaged file is kept beside the new one."""
    if not database.file.exists() or not _is_damaged(database.file):
        return False
    with database.file.open("rb") as damaged:
        schema = int.from_bytes(damaged.read(64)[60:])  # SQLite's header holds it, where no query may work.
    fresh = Database(database.file.with_suffix(".fresh"), schema or None)  # Its next use migrates it.
    fresh.file.unlink(missing_ok=True)
    with fresh.transaction() as new, closing(sqlite3.connect(database.file)) as old:
        tables = new.execute(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
        for (table,) in tables.fetchall():
            for order in ("ASC", "DESC"):  # from both ends, up to the damage
                with suppress(sqlite3.DatabaseError):
                    for row in old.execute(f"SELECT * FROM {table} ORDER BY id {order}"):
                        new.execute(f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * len(row))})", row)
    os.link(database.file, f"{database.file}.damaged-{uuid.uuid4().hex[:8]}")
    fresh.file.replace(database.file)
    return True


def _is_damaged(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(file)) as connection:
            return bool(connection.execute("PRAGMA quick_check").fetchone()[0] != "ok")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
