"""Labelled requests, and whether a decision is right by them."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from bimac.errors import InputError
from bimac.language import language_of
from bimac.media.files import require_file
from bimac.parsing.words import Words, fold, singulars
from bimac.skills.skill import Args

MAY_BE_THE_REQUEST = {"design_request", "note", "query"}


class Check(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """It holds if any one of its values fits."""

    arg: str
    equals: list[str | int] = []
    contains: list[str] = []
    names: list[str] = []

    def holds(self, args: Args, request: str) -> bool:
        value = _plain(args.get(self.arg, ""))
        if self.arg == "phone_number":
            value = re.sub(r"[-() ]", "", value)
        is_echo = self.arg not in MAY_BE_THE_REQUEST and _plain(request).rstrip("?!") in value
        return (
            value in map(_plain, self.equals)
            or (not is_echo and any(_plain(part) in value for part in self.contains))
            or any(_is_named(name, value) for name in self.names)
        )


class Case(Struct, frozen=True):
    text: str
    skill: str
    lang: str = ""
    photo: str | None = None
    audio: str | None = None
    """If given, it is heard in place of `text`."""
    checks: list[Check] = []
    steps: list[str] = []
    """Every step's skill, if there are several."""

    @property
    def language(self) -> str:
        return self.lang or language_of(self.text)


def read_cases(file: Path) -> list[Case]:
    """Their files are named from the folder that `file` is in."""
    require_file(file, "cases file")
    cases = []
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                case = msgspec.json.decode(text, type=Case)
                photo, audio = (name and str(file.parent / name) for name in (case.photo, case.audio))
                cases.append(msgspec.structs.replace(case, photo=photo, audio=audio))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{file}, line {number}: {error}") from error
    return cases


def _plain(value: str | int) -> str:
    return fold(str(value)).strip(" .。")


def _is_named(name: str, value: str) -> bool:
    wanted, words = " ".join(Words.of(name)), list(Words.of(value))
    size = len(Words.of(name))
    return any(wanted in singulars(" ".join(words[start : start + size])) for start in range(len(words)))
