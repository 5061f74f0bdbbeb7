"""What a skill is given to work with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bimac.language import Language, Text
from bimac.settings.file import SettingsFile
from bimac.settings.schema import Settings
from bimac.step import Result, Source, Step, Value
from bimac.store import Store

if TYPE_CHECKING:  # The phone page lists skills without loading onnxruntime.
    from bimac.hardware.outputs import Outputs
    from bimac.models.lexicon import Lexicon
    from bimac.models.scene import Scene


@dataclass(frozen=True)
class Context:
    step: Step
    language: Language
    scene: "Scene | None"
    lexicon: "Lexicon"
    settings_file: SettingsFile
    store: Store
    outputs: "Outputs"
    in_daemon: bool = False
    held: Step | None = None
    """The step that waits for this one's condition."""
    last_reply: Result | None = None
    steps_that_worked: tuple[Step, ...] = ()
    begin_reply: Callable[[Text], None] | None = None
    """Where replies are spoken, this says the first sentences of one while the rest is worked out."""

    @property
    def request(self) -> str:
        return self.step.words

    def detail(self, name: str) -> Value:
        return self.step.detail(name)

    def unread(self, name: str) -> str:
        """Words that were said for a value, and that make no whole one."""
        arg = (self.step.args | self.step.details).get(name)
        return arg.quote if arg and arg.value == "" else ""

    @property
    def settings(self) -> Settings:
        """As they are now. Only a skill that needs them is stopped by an error in the file."""
        return self.settings_file.load()

    @property
    def seen(self) -> frozenset[str]:
        """The arguments whose values came from the photo."""
        return frozenset(self.step.args_from(Source.SEEN) if self.scene else ())

    @property
    def photo(self) -> "Scene":
        """For a skill that cannot run without one."""
        if self.scene is None:
            raise RuntimeError("a skill that looks at the photo must declare needs_photo")
        return self.scene

    def jpeg(self) -> bytes | None:
        """To keep beside something else. It is left out if it holds a password, or if the disk is full."""
        if not self.scene or self.scene.holds_secret or self.store.database.is_nearly_full():
            return None
        return self.scene.jpeg()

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
