"""Restored skills that run a command. They wait, in a folder that is not loaded, for the owner's word."""

import tomllib
from pathlib import Path

from bimac.errors import DataError
from bimac.media.files import sync
from bimac.skills.own.declaration import MAX_BYTES

HELD = ".held"


def hold_commands(folder: Path) -> None:
    for file in _skill_files(folder):
        if _command(file) is not None:
            (folder / HELD).mkdir(mode=0o700, exist_ok=True)
            file.replace(folder / HELD / file.name)


def waiting(folder: Path) -> dict[str, list[str]]:
    """Each one's command, by its name."""
    return {file.stem: _command(file) or [] for file in _skill_files(folder / HELD)}


def allow(folder: Path, name: str) -> bool:
    """False if no such skill waits."""
    if not (file := _held_file(folder, name)):
        return False
    if (folder / file.name).exists():
        raise DataError(f"there is already a skill named {name}", f"已经有一个叫{name}的技能了", "name")
    file.rename(folder / file.name)
    sync(folder)
    return True


def discard(folder: Path, name: str) -> bool:
    if file := _held_file(folder, name):
        file.unlink()
        sync(file.parent)
    return file is not None


def _held_file(folder: Path, name: str) -> Path | None:
    return next((file for file in _skill_files(folder / HELD) if file.stem == name), None)


def _skill_files(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, folder.glob("*.[tT][oO][mM][lL]")))


def _command(file: Path) -> list[str] | None:
    """Even of a skill that has some other mistake. A file that is too large, or no TOML, never loads."""
    try:
        declared = tomllib.loads(file.read_text("utf-8-sig")) if file.stat().st_size <= MAX_BYTES else {}
    except (ValueError, RecursionError):
        return None
    command = declared.get("command")
    return None if command is None else [*map(str, command if isinstance(command, list) else [command])]
