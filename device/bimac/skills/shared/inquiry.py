"""A question about the photo, as the model takes it apart."""

import re
from dataclasses import dataclass, fields, replace
from typing import Self

from bimac.skills.signature import Choice, Said
from bimac.skills.skill import Context

YES_OR_NO = ("present", "is", "is_a", "does", "located")
KINDS = (
    "what",
    "attribute",
    "colour",
    "material",
    "use",
    "count",
    "doing",
    "object",
    "where",
    "at",
    "either",
)
RELATIONS = ("on", "in", "under", "next_to", "behind", "in_front_of", "left_of", "right_of", "outside")
PARTS = (
    Choice("asks", ("", *KINDS, *YES_OR_NO, "describe")),
    Said("thing"),
    Said("aspect"),
    Said("other"),
    Choice("relation", ("", *RELATIONS)),
    Choice("state", ("", "open", "closed", "on", "off", "locked")),
)


@dataclass(frozen=True)
class Inquiry:
    """An English question goes to the model whole, so it has only `asks`, `thing` and `state`."""

    asks: str
    thing: str
    """What the question takes to be in view."""
    aspect: str
    """The quality, deed or measure word that it asks about, or the first of two choices."""
    other: str
    """A second thing, or the second choice."""
    relation: str
    state: str
    """What `aspect` means, where one Chinese word serves for "open" and "on"."""

    @classmethod
    def of(cls, context: Context) -> Self:
        """A thing keeps the words that say which one it is, and loses any that ran on into the question."""
        said = cls(*(str(context.detail(field.name)) for field in fields(cls)))
        thing = said.thing.partition(said.aspect)[0] if said.aspect and said.asks == "object" else said.thing
        which = thing and re.search(
            rf"\b(?:the|my|our) ((?:(?!of )\w+ )?{re.escape(thing)})\b", context.request
        )
        return replace(said, thing=which[1] if which else thing)
