"""Whether a thing is in view. Asked about one that is not, the model makes up an answer."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bimac.models.runtime import Floats
    from bimac.models.scene import Scene
    from bimac.models.vision import Vision

SHOWS = "Does this image show"
# In log odds of yes against no. Asked whether a photo shows a thing, the model leans toward no.
CANNOT_TELL_WITHIN, LEAN = 0.3, 1.3
SENSES = 3


def verdict(vision: "Vision", image: "Floats", question: str) -> bool | None:
    """The answer to a yes-or-no question in English. None if the model is torn."""
    odds = vision.odds_of_yes(image, question) + LEAN * question.startswith(SHOWS)
    return None if abs(odds) < CANNOT_TELL_WITHIN else odds > 0


def is_in_view(vision: "Vision", image: "Floats", thing: str) -> bool:
    """The model denies what is absent firmly, so a thing that it is torn about is most likely there."""
    return verdict(vision, image, f"{SHOWS} {one_or_some(thing)}?") is not False


def first_in_view(senses: Sequence[str], scene: "Scene") -> str:
    """The photo settles which sense of a word is meant. Empty if it shows none of the likeliest."""
    return next((each for each in senses[:SENSES] if is_in_view(scene.vision, scene.sight.image, each)), "")


def one_or_some(thing: str) -> str:
    """ "A door", "an oven" or "any doors"."""
    if thing in ("people", "children", "men", "women") or (
        thing.endswith("s") and thing[-2:] not in ("ss", "us")
    ):
        return f"any {thing}"
    return f"{'an' if thing[:1].lower() in 'aeiou' else 'a'} {thing}"


def names_something(answer: str, scene: "Scene") -> bool:
    """Whether an answer to "what is in it?" starts with a thing that is there. A shut bag has none."""
    thing = re.split(r",| (?:and|on|in|inside|next|under|behind|near)\b", answer.lower().strip(" ."))[0]
    if re.match(r"(?:no|nothing|none|empty)\b", thing):
        return False
    return is_in_view(scene.vision, scene.sight.image, re.sub("^(?:an?|the|some) ", "", thing))
