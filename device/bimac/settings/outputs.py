"""The relays, lamps and servos that the owner has wired to the header, each as `[outputs.NAME]`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from bimac.language import language_of

Name = Annotated[str, Meta(pattern=r"\A\w[\w ]{0,39}\Z")]
# gpiozero gives lgpio whole percentages of a pulse, which leaves a servo these steps.
SERVO_STEP = 20
Angle = Annotated[int, Meta(ge=0, le=180, multiple_of=SERVO_STEP)]


class Output(Struct, frozen=True, forbid_unknown_fields=True):
    pin: Annotated[int, Meta(ge=2, le=27)]
    kind: Literal["relay", "lamp", "servo"] = "relay"
    names: tuple[Name, ...] = ()
    active: Literal["high", "low"] = "high"
    safe: Literal["off", "on"] = "off"
    max_seconds: Annotated[int, Meta(ge=0, le=7 * 86400)] = 3600
    """How long it may be out of its safe state. 0 is no limit."""
    off_angle: Angle = 0
    on_angle: Angle = 80
    allowed: bool = False
    check: Annotated[str, Meta(max_length=200)] = ""
    repeatable: bool | None = None

    def __post_init__(self) -> None:
        if self.check and language_of(self.check) != "en":
            raise ValueError("`check` must be in English, which is all that the model reads")

    def level(self, state: str) -> int:
        """0 or 1, or a servo's angle."""
        if self.kind == "servo":
            return self.on_angle if state == "on" else self.off_angle
        return int(state == "on")

    @property
    def safe_level(self) -> int:
        return self.level(self.safe)

    def seconds_at(self, level: int, asked: int) -> int:
        """How long it then stays, or 0 for as long as it is left."""
        return asked or (self.max_seconds if level != self.safe_level else 0)

    @property
    def is_repeatable(self) -> bool:
        """A relay or a servo may feed or water something."""
        return self.kind == "lamp" if self.repeatable is None else self.repeatable
