"""Starting again from a damaged database, with every row that can still be read."""

import os
import shutil
import sqlite3
import uuid
from contextlib import closing, suppress
from pathlib import Path

from bimac.errors import StoreError
from bimac.media.files import sync
from bimac.store import gate
from bimac.store.database import RESERVE_BYTES, Database, insert_into, is_damage
from bimac.store.files import shred
from bimac.store.wreck import open_wreck


def damaged_copies(database: Database) -> list[Path]:
    return list(database.file.parent.glob(f"{database.file.name}.damaged-*"))


def salvage(database: Database) -> bool:
    """Whether it was damaged. The damaged file is kept beside the new one."""
    file = database.file
    shred(fresh := file.with_suffix(".fresh"))  # A power cut may have left it.
    if not file.exists() or not _is_damaged(file):
        return False
    if (lacking := file.stat().st_size + RESERVE_BYTES - shutil.disk_usage(file.parent).free) > 0:
        raise StoreError(
            f"mending it needs {-(-lacking // 1_000_000)} MB more room; "
            "export what can be read, wipe the device, and restore the export"
        )
    try:
        _copy_rows(file, fresh)
        with gate.alone(file.parent):
            os.link(file, f"{file}.damaged-{uuid.uuid4().hex[:8]}")
            Path(f"{file}-journal").unlink(missing_ok=True)
            fresh.replace(file)
            sync(file.parent)
    finally:
        shred(fresh)
    return True


def _copy_rows(damaged: Path, fresh: Path) -> None:
    """At the damaged file's schema. Its next use migrates it."""
    with open_wreck(damaged) as wreck, Database(fresh, wreck.schema).transaction() as connection:
        for table in wreck.layouts:
            for row in wreck.rows(table):
                with suppress(sqlite3.IntegrityError):
                    insert_into(connection, table, row)


def _is_damaged(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(file)) as connection:
            if connection.execute("PRAGMA quick_check").fetchone()[0] != "ok":
                return True
            # That check cannot tell what a long row's last page should hold, and a request's steps are there.
            return bool(connection.execute("SELECT 1 FROM history WHERE NOT json_valid(steps)").fetchone())
    except sqlite3.DatabaseError as error:
        return is_damage(error)
