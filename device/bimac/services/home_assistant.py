"""Home Assistant's conversation API."""

from typing import Any

from msgspec import Struct, field

from bimac.language import Language, Text, simplified
from bimac.parsing.home_commands import with_digits
from bimac.services.network import Service, bearer
from bimac.settings.schema import HomeAssistant

SERVER = Service(Text("Home Assistant", "Home Assistant"))
LONGEST_REPLY = 300


class Target(Struct):
    name: str


class Targets(Struct):
    success: list[Target] = []
    failed: list[Target] = []
    code: str = ""


class Speech(Struct):
    speech: str = ""


class Response(Struct):
    response_type: str
    speech: dict[str, Speech] = {}
    data: Targets = field(default_factory=Targets)

    @property
    def said(self) -> str:
        return self.speech["plain"].speech[:LONGEST_REPLY] if "plain" in self.speech else ""

    @property
    def matched_nothing(self) -> bool:
        """So nothing was done, and other words may be tried."""
        return self.response_type == "error" and self.data.code in ("no_intent_match", "no_valid_targets")


class Reply(Struct):
    response: Response


def converse(server: HomeAssistant, command: str, language: Language) -> Response:
    """What may have been done is never repeated, since a second "toggle" would undo the first."""
    if language == "en":
        return _process(server, command, "en")
    # Each script has its own sentences, and those for Traditional are far fewer.
    command = with_digits(command)
    if (
        simplified(command) != command
        and not (response := _process(server, command, "zh-TW")).matched_nothing
    ):
        return response
    return _process(server, simplified(command), "zh-CN")


def _process(server: HomeAssistant, text: str, language: str) -> Response:
    request = {"text": text, "language": language}
    url = f"{server.url.rstrip('/')}/api/conversation/process"
    return SERVER.call("POST", url, Reply, json=request, headers=bearer(server.token)).response


def check(server: HomeAssistant) -> None:
    SERVER.call("GET", f"{server.url.rstrip('/')}/api/", dict[str, Any], headers=bearer(server.token))
