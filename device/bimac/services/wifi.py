"""A Wi-Fi network: from a phone's QR code, and as NetworkManager's connection file."""

import re
import uuid

from msgspec import Struct

QR_FIELD = re.compile(r"([A-Z0-9]+):((?:\\.|[^\\;])*)(?:;|$)", re.DOTALL)
PASSWORD = re.compile(r"[^\x00-\x1f]{8,63}|[0-9a-fA-F]{64}")


class Network(Struct, frozen=True):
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
