"""Deleting for good: a row, the requests that tell of it, and the bytes that either has left in the file."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from bimac.errors import StoreError
from bimac.parsing.words import fold
from bimac.step import Step
from bimac.store import gate
from bimac.store.database import Database, Table
from bimac.store.files import shred
from bimac.store.history import History, Request
from bimac.store.pages import Pages
from bimac.store.salvage import damaged_copies

Made = tuple[str, int]
FOLLOW_UPS = 10  # how many requests later one can still be repeated or corrected


def delete_for_good(table: Table[Any], row_id: int, history: History, also: Sequence[str] = ()) -> bool:
    database = table.database
    if not (row := table.get_row(row_id)):
        return False
    words = [*table.words_of(row), *also]
    if isinstance(row, Request):
        later = history.where("id > ? AND id <= ?", row.id, row.id + FOLLOW_UPS)
        requests = {each.id for each in _quoting(later, words) if each.transcript != row.transcript}
    else:
        every = history.where()
        requests = {each.id for each in (*_quoting(every, words), *_making(every, (table.name, row_id)))}
    with database.transaction() as connection:
        same_photo = f"SELECT id FROM history WHERE photo = (SELECT photo FROM {table.name} WHERE id = ?)"
        if getattr(row, "has_photo", False):
            requests |= {each[0] for each in connection.execute(same_photo, [row_id])}
        if not table.erase(connection, row):
            return False
        connection.executemany("DELETE FROM history WHERE id = ?", [[each] for each in requests])
        connection.executemany("DELETE FROM last_bell WHERE label = ?", [[each] for each in words if each])
        for change_id, rows in connection.execute("SELECT id, rows FROM undo").fetchall():
            changed = msgspec.json.decode(rows)
            if str(row_id) in changed.get(table.name, ()) or _quotes(changed, words):
                connection.execute("DELETE FROM undo WHERE id = ?", [change_id])
    _clear_leftovers(database, (table.name, "history", "last_bell", "meanings", "undo"))
    return True


def _quoting(requests: Iterable[Request], words: Sequence[str]) -> Iterator[Request]:
    for request in requests:
        said = [request.transcript, request.reply, request.glance]
        for step in _with_replaced(request.steps):
            result = step.result and [step.result.reply.en, step.result.reply.zh, step.result.content]
            said += [step.words, *map(str, step.values.values()), result, step.result and step.result.link]  # type: ignore[list-item]
        if _quotes(said, words):
            yield request


def _making(requests: Sequence[Request], row: Made) -> Iterator[Request]:
    """Newest first, so that a correction leads on to the request that it corrected."""
    rows = {row}
    for request in requests:
        for step in request.steps:
            made = {each.result.made for each in _with_replaced([step]) if each.result and each.result.made}
            if made & rows:
                rows |= made
                yield request


def _with_replaced(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from _with_replaced([*step.doubts, *filter(None, [step.replaces])])


def _quotes(value: object, words: Sequence[str]) -> bool:
    """Whether any text in it holds one of them. "Tea" is not in "steak"."""
    text = fold(" | ".join(_texts(value)))
    wanted = [re.escape(fold(each).strip(" .。")) for each in words if any(map(str.isalnum, each))]
    start, end = r"(?:(?<![a-z\d])|(?![a-z\d]))", r"(?:(?![a-z\d])|(?<![a-z\d]))"
    return any(re.search(start + each + end, text) for each in wanted)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _clear_leftovers(database: Database, tables: Sequence[str]) -> None:
    """`secure_delete` overwrites a row where it is, but not where it was before SQLite moved it."""
    roots = (
        f"SELECT rootpage FROM sqlite_schema WHERE rootpage AND tbl_name IN ({', '.join('?' * len(tables))})"
    )
    trees = database.select(roots, *tables)
    try:
        with gate.alone(database.file.parent), database.file.open("r+b") as file:
            for (root,) in trees:
                Pages(file).clear_gaps(root)
            os.fsync(file.fileno())
        for copy in damaged_copies(database):
            shred(copy)
    except OSError as error:
        raise StoreError(f"it is deleted, but {database.file} may still hold its bytes: {error}") from error
