"""What a skill can reach beyond words: the pins, the camera, and a watch."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from PIL import Image

from bimac.hardware.outputs import Outputs
from bimac.language import Language

if TYPE_CHECKING:
    from bimac.skills.skill import Result

Deferred = Callable[[Image.Image], "Result"]
"""A step that was confirmed beforehand. It is given the photo that set it off."""


@dataclass(frozen=True, eq=False)
class Watch:
    condition: str
    question: tuple[str, bool]
    """In English, with the answer that means that the condition holds."""
    language: Language
    until: float
    """By `time.monotonic`."""
    then: Deferred | None


@dataclass
class Lookout:
    """There is one watch at most. The daemon keeps it."""

    watch: Watch | None = None

    def begin(self, watch: Watch) -> None:
        self.watch = watch

    def end(self) -> Watch | None:
        ended, self.watch = self.watch, None
        return ended


@dataclass
class Body:
    outputs: Outputs
    lookout: Lookout = field(default_factory=Lookout)
    take_photo: Callable[[], Image.Image | None] | None = None
    """None without the daemon."""

    @property
    def has_daemon(self) -> bool:
        return self.take_photo is not None
