"""A photo together with what the model saw in it, as skills use it."""

from dataclasses import dataclass

from PIL import Image

from bimac.media.legibility import is_blurred, is_dark
from bimac.media.photo import as_jpeg
from bimac.models.vision import Pause, Sight, Vision, carry_on
from bimac.skills.signature import Glance, Question


@dataclass(frozen=True)
class SeenPhoto:
    photo: Image.Image
    sight: Sight
    vision: Vision
    is_dark: bool
    is_blurred: bool

    @property
    def name(self) -> str:
        return self.sight.name

    @property
    def caption(self) -> str:
        return self.sight.caption

    @property
    def description(self) -> str:
        return self.sight[Glance.DESCRIPTION]

    def jpeg(self) -> bytes:
        return as_jpeg(self.photo)

    def ask(self, question: str, max_tokens: int) -> tuple[str, bool]:
        return self.vision.answer(self.sight, question, max_tokens)

    def quote(self, question: Question, max_tokens: int) -> tuple[str, bool]:
        return self.vision.quote(self.sight, question, max_tokens)


def see(vision: Vision, photo: Image.Image, pause: Pause = carry_on) -> SeenPhoto:
    return SeenPhoto(photo, vision.look(photo, pause), vision, is_dark(photo), is_blurred(photo))
