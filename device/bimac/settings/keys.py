"""The schema as a flat table of keys, for error messages and for the phone page's forms."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

from msgspec import inspect

from bimac.settings.schema import Settings


@dataclass(frozen=True)
class Key:
    section: str
    """Empty at the top level."""
    name: str
    kind: inspect.Type
    must_be: str
    secret: bool = False
    options: tuple[Any, ...] = ()
    title: str = ""
    """Of its type."""
    is_hidden: bool = False
    """The page never shows it."""

    @property
    def path(self) -> str:
        return f"{self.section}.{self.name}".lstrip(".")

    @property
    def is_list(self) -> bool:
        return isinstance(self.kind, inspect.VarTupleType)

    @property
    def is_number(self) -> bool:
        return isinstance(self.kind, inspect.IntType)

    @property
    def is_destination(self) -> bool:
        """It says where its section's secrets are sent."""
        return self.name in ("host", "url", "tavily_url")

    def value_in(self, settings: Settings) -> Any:
        return reduce(getattr, self.path.split("."), settings)


def _keys(struct: inspect.Type, section: str = "") -> Iterator[Key]:
    assert isinstance(struct, inspect.StructType)
    for field in struct.fields:
        kind = field.type
        if isinstance(kind, inspect.StructType):
            yield from _keys(kind, field.name)
        elif isinstance(kind, inspect.DictType):
            continue  # The outputs have names of the owner's, and stay in the file.
        elif isinstance(kind, inspect.Metadata):
            about, extra = kind.extra_json_schema or {}, kind.extra or {}
            yield Key(
                section,
                field.name,
                kind.type,
                about["description"],
                secret="secret" in extra,
                title=about.get("title", ""),
                is_hidden="secret" in extra and "shown" not in extra,
            )
        else:
            choice = kind.item_type if isinstance(kind, inspect.VarTupleType) else kind
            assert isinstance(choice, inspect.LiteralType)
            listed = ", ".join(map(json.dumps, choice.values))
            must_be = f"one of {listed}" if choice is kind else f"a list of some of {listed}"
            yield Key(section, field.name, kind, must_be, options=choice.values)


KEYS = {key.path: key for key in _keys(inspect.type_info(Settings))}
SECTIONS = list(dict.fromkeys(key.section for key in KEYS.values()))
