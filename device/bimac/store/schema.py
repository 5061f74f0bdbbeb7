"""The versions of the schema, and the way from each to the next."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bimac.store.steps_from_schema_2 import steps_of_request, steps_of_routine

# The schema's version is the number of these that have run. Never edit one that was released: add the next.
MIGRATIONS = [file.read_text() for file in sorted(Path(__file__).with_name("migrations").glob("*.sql"))]


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    is_required: bool
    has_default: bool

    @property
    def empty(self) -> bytes | None:
        """What a BLOB holds where there is none."""
        return b"" if self.is_required else None


@dataclass(frozen=True)
class Layout:
    """A table as the migrations make it."""

    root: int
    sql: str
    columns: list[Column]


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection, schema: int) -> None:
    connection.execute("PRAGMA auto_vacuum = FULL")
    connection.execute("BEGIN IMMEDIATE")
    for function in (steps_of_request, steps_of_routine):
        connection.create_function(function.__name__, -1, function)
    for migration in MIGRATIONS[version_of(connection) : schema]:  # Another process may have been first.
        for statement in _statements(migration):
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {schema}")
    connection.execute("COMMIT")


def layouts(schema: int) -> dict[str, Layout]:
    """By name, every table of that version."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as empty:
        migrate(empty, schema)
        tables = (
            "SELECT name, rootpage, sql FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
        columns = 'SELECT name, type, "notnull", dflt_value NOTNULL FROM pragma_table_info(?)'
        return {
            name: Layout(root, sql, [Column(*each) for each in empty.execute(columns, [name])])
            for name, root, sql in empty.execute(tables).fetchall()
        }


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit first."""
    statement = ""
    for part in script.split(";"):
        if sqlite3.complete_statement(statement := f"{statement}{part};"):
            yield statement
            statement = ""
