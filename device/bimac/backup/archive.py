"""What an export holds. docs/data.md describes it for those who read one."""

from typing import Any

from msgspec import Struct

MANIFEST, SETTINGS, SEALED = "bimac.json", "settings.toml", "secrets.json"
SKILLS, TLS, DATABASE = "skills", "tls", "bimac.sqlite"
FORMAT = 1

# What means something only on this device, now. A watch may hold a message that the owner has confirmed.
LEFT_BEHIND = ("last_bell", "pairing", "revisions", "undo", "watches")
PHONES = "phones"

Row = dict[str, Any]


class Manifest(Struct, frozen=True):
    schema: int
    rows: dict[str, int]
    """How many each table has."""
    files: list[str] = []
    """The settings, the skills and the sealed secrets."""
    secrets: list[str] = []
    """The names of the settings that are not in the open."""
    was_damaged: bool = False
    format: int = FORMAT


def blob_name(table: str, row_id: int, column: str) -> str:
    return f"{table}/{row_id}.{'jpg' if column == 'photo' else column}"
