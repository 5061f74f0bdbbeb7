"""A question about the photo, as the model takes it apart."""

from dataclasses import dataclass, fields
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
        return cls(*(str(context.detail(field.name)) for field in fields(cls)))
