"""Reading and changing `settings.toml`."""

import difflib
import json
import os
import re
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from bimac.errors import SettingsError
from bimac.media.files import decode_text
from bimac.settings import paths
from bimac.settings.keys import KEYS, SECTIONS
from bimac.settings.mending import Fault, mend
from bimac.settings.outputs import Name, Output
from bimac.settings.schema import Settings


class BadValueError(SettingsError):
    def __init__(self, message: str, path: str, is_missing: bool) -> None:
        super().__init__(message)
        self.path, self.is_missing = path, is_missing
        """Of the key at fault, and whether that is only because another needs it."""


class SettingsFile:
    """Read afresh for each request, so that a change needs no restart."""

    def __init__(self, home: Path) -> None:
        self.path = home / "settings.toml"
        self._writing = threading.Lock()
        self._last_good: tuple[object, Settings] | None = None

    def load(self) -> Settings:
        source, last = (text := self._read(), _from_card()), self._last_good
        if not last or last[0] != source:  # Parsing is slow, and a request asks several times.
            self._last_good = last = source, self._checked(self._parsed(text))
        return last[1]

    def usable(self) -> Settings:
        """If the file has an error, the last that loaded, or else enough to come up and say so."""
        try:
            return self.load()
        except SettingsError:
            return self._last_good[1] if self._last_good else msgspec.convert(_from_card(), Settings)

    def readable(self) -> Settings:
        """What the file says, leaving out any faulty lines."""
        try:
            return self.load()
        except SettingsError:
            return self._checked(self._mended()[0])

    def readable_values(self) -> dict[str, Any]:
        """The same as they are written, without any defaults."""
        try:
            return self._mended()[0].unwrap()
        except SettingsError:
            return {}

    def faults(self) -> list[Fault]:
        """There may be none in a file that does not load, if only its encoding is wrong."""
        return self._mended()[1]

    def change(self, values: Mapping[str, Any], mends: bool = False) -> None:
        """Set keys by their dotted paths, or remove those given None. The owner's comments stay."""
        with self._writing:
            document = self._mended()[0] if mends else self._parsed(self._read())
            for path, value in values.items():
                section, _, name = path.rpartition(".")
                if value is not None:
                    (document.setdefault(section, {}) if section else document)[name] = value
                else:
                    (document.get(section, {}) if section else document).pop(name, None)
            self._checked(document)
            # A temporary file is readable by its owner alone, as a file of passwords should be.
            with tempfile.NamedTemporaryFile(dir=self.path.parent, delete=False) as file:
                file.write(tomlkit.dumps(document).encode())
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(self.path)

    def _mended(self) -> tuple[tomlkit.TOMLDocument, list[Fault]]:
        def is_valid(text: str) -> bool:
            try:
                self._checked(self._parsed(text))
            except SettingsError:
                return False
            return True

        return mend(self._read(in_any_encoding=True), is_valid)

    def _read(self, in_any_encoding: bool = False) -> str:
        try:
            return self.path.read_text("utf-8-sig")
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError as error:
            if in_any_encoding:
                return decode_text(self.path.read_bytes()) or self.path.read_text("utf-8-sig", "replace")
            raise SettingsError(f"{self.path} is not UTF-8 text; save it as UTF-8") from error
        except OSError as error:
            raise SettingsError(f"cannot read {self.path}: {error.strerror}") from error

    def _parsed(self, text: str) -> tomlkit.TOMLDocument:
        try:
            return tomlkit.parse(text)
        except TOMLKitError as error:
            raise SettingsError(f'{self.path}: {error}; write each key once, as key = "value"') from error

    def _checked(self, document: tomlkit.TOMLDocument) -> Settings:
        try:
            _check_outputs(values := _from_card() | document.unwrap())
            return msgspec.convert(values, Settings)
        except msgspec.ValidationError as error:
            problem, _, place = str(error).partition(" - at `$.")
            path, needed = re.split(r"[\[`]", place)[0], re.match(r"needs `(\w+)`", problem)
            message = f"{self.path}: {_with_fix(problem, path)}"
            raise BadValueError(message, f"{path}.{needed[1]}" if needed else path, bool(needed)) from None


def _from_card() -> dict[str, Any]:
    """The image's boot partition gives defaults, which hold even when the data partition is lost."""
    return dict(json.loads(paths.CARD_SETTINGS.read_bytes())) if paths.CARD_SETTINGS.exists() else {}


def _check_outputs(values: Mapping[str, Any]) -> None:
    """One at a time, since msgspec would not say which it is."""
    outputs = values.get("outputs", {})
    if not isinstance(outputs, dict) or not all(isinstance(each, dict) for each in outputs.values()):
        raise msgspec.ValidationError("give each output a section of its own, written [outputs.NAME]")
    for name, output in outputs.items():
        try:
            msgspec.convert(name, Name)
            msgspec.convert(output, Output)
        except msgspec.ValidationError as error:
            problem = str(error).replace("`$.", "`")
            if choice := re.fullmatch(r"Invalid enum value .* - at `(\w+)`", problem):
                options = ", ".join(map(json.dumps, get_args(Output.__annotations__[choice[1]])))
                problem = f"`{choice[1]}` must be one of {options}"
            raise msgspec.ValidationError(f"[outputs.{name}] {problem}") from None


def _with_fix(problem: str, path: str) -> str:
    if not path and "output" in problem and not problem.startswith("Object"):
        return problem
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        path = f"{path}.{unknown[1]}".lstrip(".")
        # A top-level key that is written below a [section] lands inside that section.
        if unknown[1] in KEYS:
            return f"`{path}` is not a setting; move `{unknown[1]}` above the first [section]"
        near = difflib.get_close_matches(path, [*KEYS, *SECTIONS, "outputs"], 1)
        return f"`{path}` is not a setting; " + (f"did you mean `{near[0]}`?" if near else "remove it")
    if path in KEYS:
        return f"`{path}` must be {KEYS[path].must_be}"
    return (
        f"[{path}] {problem}"
        if problem.startswith("needs")
        else f"`{path}` must be a section, written [{path}]"
    )
