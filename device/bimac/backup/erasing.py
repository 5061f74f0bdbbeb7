"""What a wipe erases, and what it leaves. It goes by name, since a home may be a folder with other uses."""

import os
import uuid
from pathlib import Path
from typing import Any

import tomlkit

from bimac.backup.archive import DATABASE, SETTINGS, SKILLS, TLS
from bimac.errors import SettingsError
from bimac.language import Text
from bimac.media.files import sync
from bimac.services import wifi
from bimac.settings import paths
from bimac.settings.file import SettingsFile
from bimac.settings.keys import KEYS
from bimac.store import gate
from bimac.store.files import shred

# With its journal, its damaged copies and a salvage that was cut off.
LEFTOVERS = (f"{DATABASE}*", "bimac.fresh*")
# An editor's copies of the settings, and one that a power cut left.
SETTINGS_COPIES = (f"{SETTINGS}?*", f".{SETTINGS}*", f"#{SETTINGS}#", "tmp????????")
ERASED = (SKILLS, TLS, "told.json", "doctor-report.txt")
KEPT = (SETTINGS, "locks", "outputs.json", gate.WIPING)
SET_ASIDE = "not-erased"
OFFLINE = {"search": {"wikipedia_url": ""}}

NO_HELPER = Text(
    "Wi-Fi networks from QR codes, and the journal, could not be erased.",
    "通过二维码加入的无线网络和日志没能清除。",
)
ON_CARD = Text(
    "What you wrote on the card when you flashed it, such as a password, stays until you flash it again.",
    "烧录时写在存储卡上的内容（例如无线网密码）要重新烧录才会清除。",
)


def erase(home: Path) -> list[Text]:
    """The database goes first, which makes room. Returns what could not be erased."""
    clear_away(home, *LEFTOVERS, *ERASED)
    for path in [path for pattern in SETTINGS_COPIES for path in home.glob(pattern) if not path.is_dir()]:
        shred(path)
    if (settings := SettingsFile(home)).path.exists():
        _strip(settings)
    sync(home)
    return _remarks(home)


def clear_away(home: Path, *patterns: str) -> None:
    """A folder that was made with sudo cannot be emptied. It is put out of use, so that the job can end."""
    for path in [path for pattern in patterns for path in home.glob(pattern)]:
        try:
            shred(path)
        except OSError:
            path.rename(home / f"{SET_ASIDE}-{path.name}-{uuid.uuid4().hex[:4]}")


def _remarks(home: Path) -> list[Text]:
    remarks = []
    if others := ", ".join(sorted(path.name for path in home.glob("[!.]*") if path.name not in KEPT)):
        remarks.append(
            Text(
                f"These are not bimac's, or belong to another user, and are still in {home}: {others}.",
                f"{home}里还留有不属于bimac的文件：{others}。",
            )
        )
    if home == paths.HOME:  # Any other home is not the device's.
        remarks += [NO_HELPER] * (paths.WIFI_SOCKET.exists() and not wifi.ask_to_wipe())
        remarks += [ON_CARD] * paths.CARD_SETTINGS.exists()
    return remarks


def _strip(settings: SettingsFile) -> None:
    try:
        kept = _about_the_device(settings)
    except SettingsError:
        kept = OFFLINE
    try:
        settings.path.chmod(0o600)
        _rewrite(settings.path, tomlkit.dumps(kept).encode())
    except PermissionError:  # It was saved with sudo.
        settings.write(kept)


def _about_the_device(settings: SettingsFile) -> dict[str, Any]:
    """The settings that describe its parts and wiring, and the one that keeps it off the internet."""
    values = settings.readable_values()
    kept = {
        name: value for name, value in values.items() if name in (*KEYS, "outputs") and name != "log_level"
    }
    is_public = settings.readable().search.has_public_wikipedia
    # A line that nobody can read may be the one that switched it off.
    is_sure = all(fault.key or fault.output for fault in settings.faults())
    return kept if is_public and is_sure else kept | OFFLINE


def _rewrite(file: Path, content: bytes) -> None:
    """In place: that overwrites the old bytes, needs no room, and leaves no moment with the defaults."""
    with file.open("r+b", buffering=0) as stream:
        stream.write(content.ljust(file.stat().st_size, b"\n"))
        os.fsync(stream.fileno())
        stream.truncate(len(content))
        os.fsync(stream.fileno())
