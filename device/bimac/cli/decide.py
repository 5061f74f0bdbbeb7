import json
import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import msgspec

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.errors import InputError
from bimac.media.photo import read_photo
from bimac.media.recording import read_audio
from bimac.models.scene import Scene
from bimac.parsing.words import checked_text
from bimac.settings import home_folder
from bimac.skills import with_role
from bimac.skills.skill import Role
from bimac.step import Step
from bimac_bundle.first_use import open_engine


class Line(msgspec.Struct):
    photo: str | None = None
    text: str | None = None
    audio: str | None = None


def main(options: Namespace) -> None:
    session = Session(Assistant(open_engine(), Home(home_folder())))
    for line in sys.stdin.buffer:
        try:
            reply = session.decide(msgspec.json.decode(line.decode("utf-8-sig"), type=Line))
        except (InputError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            reply = Exchange("en").decision() | {"error": str(error)}
        print(json.dumps(reply, ensure_ascii=False))


class Session:
    """Remembers the last photo, since files of cases often ask several things about one."""

    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        self._last: Scene | None = None

    def decide(self, line: Line) -> dict[str, Any]:
        if (line.text is None) == (line.audio is None):
            raise InputError("a line needs either `text` or `audio`")
        request = checked_text(line.text or "") if line.audio is None else read_audio(Path(line.audio))
        exchange, notes = Exchange("en"), {}
        if line.photo and not os.path.lexists(line.photo):
            notes["warning"] = f"the photo {line.photo} does not exist, so this was decided without one"
        elif line.photo:
            self._look(exchange, Path(line.photo))
        self._assistant.decide(exchange, request)
        if exchange.steps[0].skill == with_role(Role.CORRECTION).name:
            # Each line stands alone, so there is nothing to correct.
            exchange.steps = [Step(with_role(Role.FALLBACK).name)]
        return exchange.decision() | notes

    def _look(self, exchange: Exchange, file: Path) -> None:
        photo = read_photo(file)
        if self._last and self._last.photo == photo:
            exchange.scene = self._last
        else:
            self._assistant.look(exchange, photo)
            self._last = exchange.scene
