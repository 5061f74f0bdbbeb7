"""Questions that the print in view answers. The model says what is asked, and the reply quotes the line."""

from bimac.skills.signature import Choice, Said
from bimac.skills.skill import Context, Result

PRINTED = Choice(
    "printed",
    (
        *("", "allergen", "ingredients", "expiry", "date", "total", "price", "dose", "nutrition", "amount"),
        *("directions", "storage", "hours", "phone", "address", "brand", "other"),
    ),
)
SOUGHT = Said("sought")
"""The words that narrow it down: an allergen, a dish, a weekday or the name of a field."""
DETAILS = (PRINTED, SOUGHT)


def from_print(context: Context) -> Result | None:
    """None if the question is not for the print."""
    return None
