"""What a skill file may hold."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from bimac.errors import InputError
from bimac.language import Text
from bimac.media.files import require_file
from bimac.skills.signature import PLACEHOLDER

MAX_BYTES = 64_000
OUTPUT = "output"
# Inside a longer argument, or after -c, a value could become part of a script.
OWN_ARGUMENT = re.compile(r"(?:[\w-]+=)?\{\w+\}")
SCRIPT_FLAG = re.compile(r"-[a-z]*c|-e")

Line = Annotated[str, Meta(pattern=r"\w", max_length=500)]
Kind = Literal["number", "duration", "percent", "text", "seen"]


class ArgumentDeclaration(Struct, frozen=True, forbid_unknown_fields=True):
    type: Kind | Annotated[list[Line], Meta(min_length=1)]
    """A list holds the words to choose among."""
    default: str | int | None = None


class Declaration(Struct, frozen=True, forbid_unknown_fields=True):
    description: Line | Text
    examples: Annotated[list[Line], Meta(min_length=1, max_length=50)]
    say: Line | Text
    arguments: dict[Annotated[str, Meta(pattern=r"\A\w+\Z")], ArgumentDeclaration] = {}
    webhook: Annotated[str, Meta(pattern=r"\Ahttps?://[^\s{}]+\Z")] | None = None
    command: Annotated[list[str], Meta(min_length=1)] | None = None
    confirm: bool | None = None

    def __post_init__(self) -> None:
        if self.webhook and self.command:
            raise ValueError("give a `webhook` or a `command`, not both")
        if OUTPUT in self.arguments:
            raise ValueError(f"`{OUTPUT}` is taken; give the argument another name")
        kinds = [str(argument.type) for argument in self.arguments.values()]
        if len(set(kinds)) < len(kinds):
            raise ValueError("two arguments have the same type, so they could not be told apart")
        command, say = self.command or [], in_both(self.say)
        _check_placeholders("say", say.en + say.zh, {*self.arguments, *[OUTPUT] * self.acts})
        _check_placeholders("command", " ".join(command), set(self.arguments))
        texts = {name for name, argument in self.arguments.items() if argument.type == "text"}
        if set(PLACEHOLDER.findall(" ".join(self.examples))) != texts:
            raise ValueError(
                "in `examples`, write {name} where a text argument goes, and other values in full"
            )
        for before, part in zip([None, *command], command, strict=False):
            if PLACEHOLDER.search(part) and (
                before is None or SCRIPT_FLAG.fullmatch(before) or not OWN_ARGUMENT.fullmatch(part)
            ):
                raise ValueError("in `command`, a {name} must be an argument of its own, and never a script")

    @property
    def acts(self) -> bool:
        return bool(self.webhook or self.command)


def in_both(words: str | Text) -> Text:
    return words if isinstance(words, Text) else Text(words, words)


def read_declaration(file: Path) -> Declaration:
    require_file(file, "skill file")
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES // 1000} kB")
    try:
        return msgspec.convert(tomllib.loads(file.read_text("utf-8-sig")), Declaration)
    except UnicodeDecodeError as error:
        raise InputError("it is not UTF-8 text; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{error}; write key = "value", with straight quotes') from error
    except (msgspec.ValidationError, OSError) as error:
        raise InputError(str(error).replace("`$.", "`")) from error


def _check_placeholders(key: str, text: str, known: set[str]) -> None:
    if unknown := sorted(set(PLACEHOLDER.findall(text)) - known):
        raise ValueError(f"`{key}` has {{{unknown[0]}}}, which is not one of its arguments")
