"""Root's end of the two things that bimac may ask root to do: join a Wi-Fi network, and finish a wipe."""

import os
import subprocess
import uuid
from pathlib import Path
from typing import BinaryIO

import msgspec

from bimac.services.wifi import JOIN_SECONDS, JOINED, REFUSED, WIPE, WIPED, Network
from bimac.settings import paths
from bimac.store.files import shred

CONNECTIONS = Path("/etc/NetworkManager/system-connections")
MAX_REQUEST_BYTES = 1024
EMPTY_JOURNAL = ["journalctl", "--quiet", "--rotate", "--vacuum-size=1"]  # A size of 0 would mean no limit.


def serve(request: BinaryIO, reply: BinaryIO) -> None:
    if (line := request.readline(MAX_REQUEST_BYTES)) == WIPE:
        reply.write(WIPED if _wipe() else REFUSED)
    else:
        reply.write(JOINED if _join(msgspec.json.decode(line, type=Network)) else REFUSED)
    reply.flush()


def save_connection(network: Network, folder: Path) -> tuple[uuid.UUID, Path]:
    identity = uuid.uuid4()
    file = folder / f"bimac-{identity}.nmconnection"
    folder.mkdir(parents=True, exist_ok=True)
    file.touch(0o600)  # NetworkManager ignores a file that others can read.
    file.write_text(network.connection_file(identity), "utf-8")
    return identity, file


def _join(network: Network) -> bool:
    """A network that cannot be joined is forgotten, so a wrong code never displaces one that works."""
    identity, file = save_connection(network, CONNECTIONS)
    _nmcli("radio", "wifi", "on")
    _nmcli("connection", "load", str(file))
    if joined := _nmcli("--wait", str(JOIN_SECONDS), "connection", "up", "uuid", str(identity)):
        os.sync()
    else:
        file.unlink()
        _nmcli("connection", "reload")
    return joined


def _wipe() -> bool:
    """NetworkManager is not told, so the network lasts until a restart, and the phone gets its answer."""
    for file in CONNECTIONS.glob("bimac-*.nmconnection"):
        shred(file)
    is_image = paths.CARD_SETTINGS.exists()  # On any other system, the journal is not ours alone.
    failed = is_image and subprocess.run(EMPTY_JOURNAL, stdout=subprocess.DEVNULL).returncode
    os.sync()
    return not failed


def _nmcli(*arguments: str) -> bool:
    return subprocess.run(["nmcli", *arguments], stdout=subprocess.DEVNULL).returncode == 0
