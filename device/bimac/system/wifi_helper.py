"""Root's end of the one thing that the daemon may ask root to do: join a Wi-Fi network."""

import os
import subprocess
import uuid
from pathlib import Path
from typing import BinaryIO

import msgspec

from bimac.services.wifi import JOIN_SECONDS, JOINED, REFUSED, Network

CONNECTIONS = Path("/etc/NetworkManager/system-connections")
MAX_REQUEST_BYTES = 1024


def serve(request: BinaryIO, reply: BinaryIO) -> None:
    network = msgspec.json.decode(request.readline(MAX_REQUEST_BYTES), type=Network)
    reply.write(JOINED if _join(network) else REFUSED)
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


def _nmcli(*arguments: str) -> bool:
    return subprocess.run(["nmcli", *arguments], stdout=subprocess.DEVNULL).returncode == 0
