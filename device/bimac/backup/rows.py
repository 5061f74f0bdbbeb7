"""Reading every row of a database that is in use, and may be damaged."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property

from bimac.backup.archive import Row
from bimac.errors import StoreError
from bimac.store.database import Database, is_damage
from bimac.store.schema import MIGRATIONS
from bimac.store.wreck import Wreck, open_wreck

BATCH_BYTES, BATCH_ROWS = 4_000_000, 1000
IDENTITY = "SELECT revision FROM revisions WHERE name = ''"


class Rows(ExitStack):
    """It holds no lock between batches, so a slow download never keeps the daemon waiting."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database, self._identity, self.is_damaged = database, list[object](), False
        try:
            self._identity = [*map(tuple, database.select(IDENTITY))]
            self.schema = len(MIGRATIONS)
        except StoreError as error:
            self._expect_damage(error)
            self.schema = self._wreck.schema

    def of(self, table: str) -> Iterator[Row]:
        last = -1
        try:
            while batch := self._batch(table, last):
                last = batch[-1]["id"]
                yield from filter(self._is_whole, batch)
        except StoreError as error:
            self._expect_damage(error)
            yield from (row for row in self._wreck.rows(table) if row["id"] > last)

    def _batch(self, table: str, after: int) -> list[Row]:
        rows, size = [], 0
        with self._database.transaction(write=False) as connection:
            if self._identity and self._identity != [*map(tuple, connection.execute(IDENTITY))]:
                raise StoreError("the home was wiped or restored during the export, which is not whole")
            sql = f"SELECT * FROM {table} WHERE id > ? ORDER BY id LIMIT {BATCH_ROWS}"
            cursor = connection.execute(sql, [after])
            while size < BATCH_BYTES and (row := cursor.fetchone()):
                rows.append(dict(row))
                size += sum(len(value) for value in row if isinstance(value, bytes | str))
            cursor.close()
        return rows

    def _is_whole(self, row: Row) -> bool:
        """SQLite cannot tell that the last page of a long row has been zeroed."""
        is_cut = any(isinstance(value, str) and value.endswith("\0\0") for value in row.values())
        self.is_damaged |= is_cut
        return not is_cut

    def _expect_damage(self, error: StoreError) -> None:
        if not is_damage(error.__cause__):
            raise error
        self.is_damaged = True

    @cached_property
    def _wreck(self) -> Wreck:
        return self.enter_context(open_wreck(self._database.file))
