"""What a skill is given to work with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bimac.language import Language, Text
from bimac.settings.schema import Settings
from bimac.skills.body import Body, Deferred
from bimac.skills.signature import Question, Value
from bimac.store import Store
from bimac.store.routines import SavedStep


class Scene(Protocol):
    """The photo, and what the frozen model makes of it, in English."""

    @property
    def photo(self) -> Image.Image: ...

    @property
    def name(self) -> str: ...

    @property
    def caption(self) -> str: ...

    @property
    def description(self) -> str: ...

    def jpeg(self) -> bytes: ...

    def ask(self, question: str, max_tokens: int) -> tuple[str, bool]:
        """The answer, and whether it ended before the limit."""

    def quote(self, question: Question, max_tokens: int) -> tuple[str, bool]:
        """The same, for an answer that runs from its lead's opening quotation mark to a closing one."""


class Lexicon(Protocol):
    def embed(self, text: str) -> NDArray[np.float32]:
        """Of unit length, and alike for the same meaning in either language."""

    def translate(self, name: str, into: Language) -> str:
        """A thing's name, or `name` itself if the dictionary lacks it."""


class Reply(NamedTuple):
    words: str
    secret: str = ""


@dataclass(frozen=True)
class Context:
    request: str
    language: Language
    seen: frozenset[str]
    """The arguments whose values came from the photo."""
    scene: Scene | None
    lexicon: Lexicon
    settings: Settings
    store: Store
    body: Body
    handed_on: frozenset[str] = frozenset()
    """The arguments whose values came from an earlier step."""
    then: Deferred | None = None
    """The step that waits for this one's condition."""
    last_reply: Reply | None = None
    steps_that_worked: tuple[SavedStep, ...] = ()

    @property
    def photo(self) -> Scene:
        """For a skill that cannot run without one."""
        if self.scene is None:
            raise RuntimeError("a skill that looks at the photo must declare needs_photo")
        return self.scene

    def jpeg(self) -> bytes | None:
        return self.scene.jpeg() if self.scene else None

    def local(self, english_name: str) -> str:
        """A name from the photo, in the request's language."""
        return self.lexicon.translate(english_name, "zh") if self.language == "zh" else english_name

    def named(self, args: Mapping[str, Value], argument: str) -> str:
        return self.local(str(args[argument])) if argument in self.seen else str(args[argument])

    def described(self) -> Text:
        """The model describes in English only, so Chinese gets the name first."""
        return Text(
            self.photo.description, f"{self.local(self.photo.name)}（英文描述：{self.photo.caption}）"
        )
