"""What the owner put on the card's boot partition: Raspberry Pi Imager's files, and then `bimac.txt`."""

import re
import unicodedata
import zoneinfo
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import yaml

from bimac.language import Text
from bimac.media.files import decode_text
from bimac.services.wifi import PASSWORD, Network
from bimac.settings.keys import KEYS
from bimac.settings.schema import Settings

MAX_BYTES = 100_000
LINE = re.compile(r"(?P<key>[\w -]+?)\s*[=＝:：]\s*(?P<value>.*)")
QUOTED = re.compile(r"[\"“”](.*)[\"“”]|['‘’](.*)['‘’]")
PUBLIC_KEY = r"(?:ssh|ecdsa|sk)-[\w@.-]+ [A-Za-z0-9+/]{60,}=*"
SETTINGS = [name for name, key in KEYS.items() if not key.section]


def _matching(pattern: str, tidy: Callable[[str], str] = str) -> Callable[[str], str | None]:
    return lambda value: found[1] if (found := re.fullmatch(pattern, tidy(value))) else None


def _time_zone(value: str) -> str | None:
    return {zone.lower(): zone for zone in zoneinfo.available_timezones()}.get(
        value.lower().replace(" ", "_")
    )


# Each key's reader, which gives None for a value that it refuses, and what the value must be.
READERS: dict[str, tuple[Callable[[str], str | None], str]] = {
    "wifi_name": (lambda value: value if len(_octets(value)) <= 32 else None, "at most 32 bytes long"),
    "wifi_password": (_matching(f"({PASSWORD.pattern})"), "8 to 63 characters"),
    "wifi_hidden": (_matching("(yes|no|true|false)", str.lower), "yes or no"),
    "wifi_country": (
        _matching("([A-Z]{2})", lambda value: value.upper().replace("UK", "GB")),
        "two letters, like GB or CN",
    ),
    "time_zone": (_time_zone, "a zone like Europe/London or Asia/Shanghai"),
    "hostname": (
        _matching(r"([a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?)", str.lower),
        "letters, digits and hyphens",
    ),
    "user": (_matching("([a-z_][a-z0-9_-]{0,31})"), "a name in lower case"),
    "ssh_key": (_matching(f"({PUBLIC_KEY})(?: .*)?"), "the line in a .pub file"),
    "release_key": (_matching(f"({PUBLIC_KEY})(?: .*)?"), "the line in a .pub file"),
}


class Problem(msgspec.Struct, frozen=True):
    """It never holds a value, which could be a password."""

    place: Text
    fix: str


@dataclass
class Card:
    values: dict[str, list[str]] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    refused: set[str] = field(default_factory=set)

    def get(self, key: str, default: str = "") -> str:
        return self.values.get(key, [default])[-1]

    @property
    def network(self) -> Network | None:
        """With a refused password it would pass for an open network, which anyone could offer."""
        if not self.get("wifi_name") or "wifi_password" in self.refused:
            return None
        hidden = self.get("wifi_hidden") in ("yes", "true")
        return Network(_octets(self.get("wifi_name")), self.get("wifi_password"), hidden)

    def take(self, key: str, value: str, place: Text) -> None:
        if key in SETTINGS:
            typed = (
                int(value) if value.isdecimal() and key.endswith(("_pin", "_port", "_rotation")) else value
            )
            setting = {key: value.lower() if KEYS[key].options and typed == value else typed}
            try:
                msgspec.convert(setting, Settings)
                self.settings |= setting
            except msgspec.ValidationError:
                self.problems.append(Problem(place, f"{key} must be {KEYS[key].must_be}"))
        elif key not in READERS:
            self.problems.append(Problem(place, f"write key = value, with one of: {', '.join(READERS)}"))
        elif (accepted := READERS[key][0](value)) is None:
            self.refused.add(key)
            self.problems.append(Problem(place, f"{key} must be {READERS[key][1]}"))
        else:
            self.values.setdefault(key, []).append(accepted)


def read_card(boot: Path) -> Card:
    """A mistake costs only its own line."""
    card = Card()
    for name, entries in (("user-data", _user_data), ("network-config", _network_config)):
        try:
            # BaseLoader keeps all as text, so that a password like 00123456 or a country like NO survives.
            for key, value in entries(yaml.load(_read(boot / name, card), yaml.BaseLoader) or {}):
                if value:
                    card.take(key, str(value), Text(name, name))
        except (yaml.YAMLError, AttributeError, TypeError, RecursionError):
            card.problems.append(Problem(Text(name, name), "it is not YAML as Imager writes it"))

    lines = list(_lines(_read(boot / "bimac.txt", card)))
    if any(key == "wifi_name" for key, *_ in lines):  # Imager's password was for another network.
        card.values |= {"wifi_password": [""], "wifi_hidden": ["no"]}
    for key, value, number in lines:
        card.take(key, value, Text(f"line {number} of bimac.txt", f"bimac.txt第{number}行"))
    return card


def _read(file: Path, card: Card) -> str:
    if not file.is_file():
        return ""
    text = decode_text(file.read_bytes()) if file.stat().st_size <= MAX_BYTES else None
    if text is None:
        card.problems.append(Problem(Text(file.name, file.name), "save it as plain UTF-8 text, under 100 kB"))
    return text or ""


def _lines(text: str) -> Iterator[tuple[str, str, int]]:
    """A # starts a comment only at the start of a line, since passwords hold them."""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line[0] in "#＃":
            continue
        if not (found := LINE.fullmatch(line)):
            yield "", line, number
            continue
        quoted = QUOTED.fullmatch(found["value"])
        if value := (quoted[1] or quoted[2] if quoted else found["value"]):
            yield re.sub("[ -]", "_", unicodedata.normalize("NFKC", found["key"]).lower()), value, number


def _user_data(document: Any) -> Iterator[tuple[str, Any]]:
    yield "hostname", document.get("hostname")
    yield "time_zone", document.get("timezone")
    # Imager has written both `user` and `users`.
    for user in [document.get("user"), *document.get("users", [])]:
        if isinstance(user, dict):
            yield "user", user.get("name")
            yield from (("ssh_key", key) for key in user.get("ssh_authorized_keys", []))


def _network_config(document: Any) -> Iterator[tuple[str, Any]]:
    for interface in document.get("network", document).get("wifis", {}).values():
        yield "wifi_country", interface.get("regulatory-domain")
        for name, access in interface.get("access-points", {}).items():
            # Imager 2 writes each byte of the name as \xNN, which YAML reads as one character.
            is_bytes = max(name, default="") <= "\xff"
            yield "wifi_name", name.encode("latin-1").decode(errors="surrogateescape") if is_bytes else name
            yield "wifi_password", (access or {}).get("password")
            yield "wifi_hidden", (access or {}).get("hidden")


def _octets(name: str) -> bytes:
    return name.encode(errors="surrogateescape")
