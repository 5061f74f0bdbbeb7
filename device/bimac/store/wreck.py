"""The rows of a damaged database. SQLite gives up at the first bad page, so they come from the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bimac.store import gate, schema
from bimac.store.pages import TABLE_LEAF, Lost, Pages, Value
from bimac.store.schema import Column, Layout

TYPES: dict[str, type | tuple[type, ...]] = {
    "INTEGER": int,
    "REAL": (int, float),
    "TEXT": str,
    "BLOB": (bytes, str),
}


class Wreck:
    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        leaves = [number for number in range(1, pages.count + 1) if pages.kind(number) == TABLE_LEAF]
        listed = {
            str(values[1]): (values[3], values[4])
            for leaf in leaves
            for _, values in pages.records(leaf)
            if len(values) == 5 and values[0] == "table" and isinstance(values[3], int)
        }
        self.schema = _version_of({sql for _, sql in listed.values()})
        self.layouts = schema.layouts(self.schema)
        trees = {
            name: dict(pages.tree(listed[name][0] if name in listed else layout.root))
            for name, layout in self.layouts.items()
        }
        self._leaves = {
            name: [number for number, kind in tree.items() if kind == TABLE_LEAF]
            for name, tree in trees.items()
        }
        # A leaf that no tree reaches goes to the broken table that its rows fit, if that is just one.
        broken = [name for name, tree in trees.items() if not all(tree.values())]
        for leaf in sorted(set(leaves).difference(*trees.values())):
            if len(owners := self._owners(leaf, broken)) == 1:
                self._leaves[owners[0]].append(leaf)

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        """A row that has lost only its photo, or its embeddings, comes without them."""
        for leaf in self._leaves[table]:
            for row_id, values in self._pages.records(leaf):
                if row := _row(self.layouts[table], row_id, values):
                    yield row

    def _owners(self, leaf: int, tables: list[str]) -> list[str]:
        records = [values for _, values in self._pages.records(leaf)]
        return [name for name in tables if all(_fits(self.layouts[name], values) for values in records)]


@contextmanager
def open_wreck(file: Path) -> Iterator[Wreck]:
    stream = file.open("rb")
    try:
        yield Wreck(Pages(stream))
    finally:
        with gate.alone(file.parent):  # Closing a file drops the locks that SQLite has on it in this process.
            stream.close()


def _version_of(definitions: set[Value]) -> int:
    """By the tables that are still listed, since the header may be gone. Of equals, the latest."""

    def agreement(version: int) -> int:
        return sum(layout.sql in definitions for layout in schema.layouts(version).values())

    return max(range(len(schema.MIGRATIONS), 0, -1), key=agreement)


def _fits(layout: Layout, values: list[Value]) -> bool:
    """The id is stored apart, and a row may be older than its table's last columns."""
    return (
        0 < len(values) <= len(layout.columns)
        and values[0] is None
        and all(map(_may_hold, layout.columns, values))
        and all(column.has_default or not column.is_required for column in layout.columns[len(values) :])
    )


def _may_hold(column: Column, value: Value) -> bool:
    if value is None:
        return not column.is_required
    return value is Lost.VALUE or isinstance(value, TYPES[column.type])


def _row(layout: Layout, row_id: int, values: list[Value]) -> dict[str, Any] | None:
    if not _fits(layout, values):
        return None
    row: dict[str, Any] = {}
    for column, value in zip(layout.columns, values, strict=False):
        if value is not Lost.VALUE:
            row[column.name] = value
        elif column.type == "BLOB":
            row[column.name] = column.empty
        elif column.type == "TEXT":
            return None
    return row | {"id": row_id}
