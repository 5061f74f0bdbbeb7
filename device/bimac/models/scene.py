"""A photo together with what the model saw in it, in English."""

import io
from dataclasses import dataclass, replace
from functools import cached_property

from PIL import Image

from bimac.media.codes import SECRET, read_codes
from bimac.media.legibility import is_blurred, is_dark, touched_up
from bimac.media.photo import as_jpeg
from bimac.models.naming import with_print
from bimac.models.questions import Glance
from bimac.models.reading import Print, Reading
from bimac.models.runtime import Pause, carry_on
from bimac.models.vision import OnName, Sight, Vision


@dataclass(frozen=True)
class Scene:
    photo: Image.Image
    sight: Sight
    vision: Vision
    is_dark: bool = False
    is_blurred: bool = False
    begun: Reading | None = None

    @property
    def name(self) -> str:
        return self.sight.name

    @property
    def caption(self) -> str:
        return self.sight.caption

    @property
    def description(self) -> str:
        return self.sight[Glance.DESCRIPTION]

    @cached_property
    def codes(self) -> list[str]:
        return read_codes(self.photo)

    @cached_property
    def reading(self) -> Reading:
        return self.begun or Reading(self.photo)

    @property
    def has_print(self) -> bool:
        """Quick enough to ask at every press."""
        return self.reading.has_print

    @property
    def print(self) -> Print:
        """Whatever was not read while the button was down is read now."""
        return self.reading.finish()

    @property
    def product_name(self) -> str:
        """With the brand as it is printed. For a thing that is to be bought or looked up."""
        return with_print(self.name, self.reading.headlines) if self.has_print else self.name

    @property
    def holds_secret(self) -> bool:
        """Such a photo is kept only if the owner asks for that."""
        return any(map(SECRET.match, self.codes))

    def jpeg(self) -> bytes:
        return as_jpeg(self.photo)


def see(vision: Vision, photo: Image.Image, pause: Pause = carry_on, on_name: OnName = None) -> Scene:
    sight = vision.look(photo, pause, on_name)
    pause()
    return _scene(vision, photo, sight)


def see_again(vision: Vision, jpeg: bytes, glance: tuple[str, str] | None) -> Scene:
    """A stored photo, with the name and caption that it had then."""
    photo = Image.open(io.BytesIO(jpeg)).convert("RGB")
    sight = Sight(vision.encode(touched_up(photo)), *glance) if glance else vision.look(photo)
    return _scene(vision, photo, sight)


def _scene(vision: Vision, photo: Image.Image, sight: Sight) -> Scene:
    reading = Reading(photo)
    sight = replace(sight, has_print=reading.has_print)
    return Scene(photo, sight, vision, is_dark(photo), is_blurred(photo), reading)
