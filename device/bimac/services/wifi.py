"""A Wi-Fi network: from a phone's QR code to NetworkManager's connection file, by way of a root helper."""

import re
import socket
import uuid

import msgspec

from bimac.settings import paths

QR_FIELD = re.compile(r"([A-Z0-9]+):((?:\\.|[^\\;])*)(?:;|$)", re.DOTALL)
PASSWORD = re.compile(r"[^\x00-\x1f]{8,63}|[0-9a-fA-F]{64}")
JOIN_SECONDS = 40
JOINED, REFUSED = b"joined\n", b"refused\n"
WIPE, WIPED = b"wipe\n", b"wiped\n"


class Network(msgspec.Struct, frozen=True):
    ssid: bytes
    password: str = ""
    hidden: bool = False
    wpa3_only: bool = False

    def __post_init__(self) -> None:
        if not 0 < len(self.ssid) <= 32:
            raise ValueError("a Wi-Fi name has 1 to 32 bytes")
        if self.password and not PASSWORD.fullmatch(self.password):
            raise ValueError("a Wi-Fi password has 8 to 63 characters")

    def __repr__(self) -> str:
        return f"<Network {self.name!r}>"

    @property
    def name(self) -> str:
        return self.ssid.decode(errors="replace")

    def connection_file(self, identity: uuid.UUID) -> str:
        """The name goes in as byte values and the password escaped, so neither can be taken for syntax."""
        text = (
            f"[connection]\nid=bimac-{identity.hex[:8]}\nuuid={identity}\ntype=wifi\nautoconnect-retries=0\n"
        )
        text += f"\n[wifi]\nssid={''.join(f'{byte};' for byte in self.ssid)}\nhidden={int(self.hidden)}\n"
        if self.password:
            escaped = self.password.replace("\\", "\\\\").replace(" ", "\\s")
            text += f"\n[wifi-security]\nkey-mgmt={'sae' if self.wpa3_only else 'wpa-psk'}\npsk={escaped}\n"
        return text


def from_qr(text: str) -> Network | None:
    """None for any other code, and for WEP and enterprise networks."""
    if not text.startswith("WIFI:"):
        return None
    fields = {
        key: re.sub(r"\\(.)", r"\1", re.sub(r'^"(.*)"$', r"\1", value), flags=re.DOTALL)
        for key, value in QR_FIELD.findall(text.removeprefix("WIFI:"))
    }
    security = fields.get("T", "").upper()
    if "EAP" in security or "E" in fields or security == "WEP":
        return None
    try:
        return Network(
            fields.get("S", "").encode(),
            "" if security == "NOPASS" else fields.get("P", ""),
            hidden=fields.get("H", "").lower() == "true",
            wpa3_only=security in ("SAE", "WPA3"),
        )
    except ValueError:
        return None


def ask_to_join(network: Network) -> bool | None:
    """None if the helper gave no answer."""
    return {JOINED: True, REFUSED: False}.get(_ask(msgspec.json.encode(network) + b"\n"))


def ask_to_wipe() -> bool:
    """The networks that it joined, and on the image the journal."""
    return _ask(WIPE) == WIPED


def _ask(request: bytes) -> bytes:
    with socket.socket(socket.AF_UNIX) as helper:
        helper.settimeout(JOIN_SECONDS + 20)
        try:
            helper.connect(str(paths.WIFI_SOCKET))
            helper.sendall(request)
            return helper.recv(len(REFUSED))
        except OSError:
            return b""
