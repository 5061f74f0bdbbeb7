"""One request while it is in hand: its photo, words, steps and replies."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from bimac.agent.refusals import NO_PHOTO
from bimac.language import NOTHING, STOPS, Language, Text
from bimac.models.scene import Scene
from bimac.models.vision import Sight
from bimac.skills import SKILLS, with_role
from bimac.skills.skill import Role
from bimac.step import Outcome, Result, Status, Step, least_finished


@dataclass(eq=False)
class Exchange:
    language: Language
    scene: Scene | None = None
    transcript: str = ""
    steps: list[Step] = field(default_factory=lambda: [Step(with_role(Role.FALLBACK).name)])
    replies: list[str] = field(default_factory=list)
    timings_ms: dict[str, int] = field(default_factory=dict)
    settled: Result | None = None
    """How the first step ends, where that is known without running it."""
    without_photo: Result = NO_PHOTO
    """How a step ends that needs the photo, if there is none."""
    keeps_photo: bool = True
    last_reply: Result | None = None
    steps_that_worked: tuple[Step, ...] = ()
    """Those two are from the requests before it."""
    begin_reply: Callable[[Text], None] | None = None
    """Set by whoever speaks the replies. The reply that follows still holds these words."""
    id: int = 0
    """In the history, once it is there."""
    touched_at: float = field(default_factory=time.monotonic)

    @property
    def skills(self) -> list[str]:
        return [step.skill for step in self.steps]

    @property
    def sight(self) -> Sight | None:
        return self.scene.sight if self.scene else None

    @property
    def age(self) -> float:
        """Seconds since anything was said in it."""
        return time.monotonic() - self.touched_at

    @property
    def outcome(self) -> Outcome:
        return least_finished(step.outcome for step in self.steps if not step.is_earlier)

    @property
    def reply(self) -> str:
        return (" " if self.language == "en" else "").join(self.replies)

    @property
    def secret(self) -> str:
        return next((step.result.secret for step in self.steps if step.result and step.result.secret), "")

    @property
    def reply_on_record(self) -> str:
        return self.reply.replace(self.secret, "…") if self.secret else self.reply

    @property
    def link(self) -> str:
        """The last that went to the phone page."""
        links = [step.result.link for step in self.steps if step.result and not step.is_earlier]
        return next(filter(None, reversed(links)), "")

    def index_of(self, status: Status) -> int | None:
        """Of the first step that has it."""
        return next((index for index, step in enumerate(self.steps) if step.status is status), None)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        """A stage within another is not counted twice."""
        start, counted = time.monotonic(), sum(self.timings_ms.values())
        try:
            yield
        finally:
            spent = round((time.monotonic() - start) * 1000) - (sum(self.timings_ms.values()) - counted)
            self.timings_ms[stage] = self.timings_ms.get(stage, 0) + max(0, spent)

    def say(self, text: Text) -> str:
        self.replies.append(text[self.language])
        self.touched_at = time.monotonic()
        return self.replies[-1]

    def account(self) -> Text:
        """What a stopped plan did and did not do. A step that may have happened is in neither list."""
        frames = [with_role(role).name for role in (Role.ROUTINE, Role.CONDITION)]
        steps = [step for step in self.steps if step.skill not in frames and step.status is not Status.HELD]
        lists = {
            Text("Done before that:", "之前已完成："): [step for step in steps if step.outcome.went_well],
            Text("Not done:", "没有做的："): [step for step in steps if not step.ran_at],
        }
        account = NOTHING
        for heading, listed in lists.items():
            if (words := [step.words.rstrip(STOPS) for step in listed]) and len(self.steps) > 1:
                account += heading + Text(f"{'; '.join(words)}.", f"{'；'.join(words)}。")
        return account

    def decision(self) -> dict[str, Any]:
        steps = [{"skill": step.skill, "args": step.values} for step in self.steps]
        return (
            steps[0]
            | {
                "steps": steps,
                "confidence": round(min(step.confidence for step in self.steps), 2),
                "transcript": self.transcript,
                "timings_ms": self.timings_ms,
            }
            | ({"asks": True} if any(step.is_in_doubt for step in self.steps) else {})
        )

    def summary(self) -> dict[str, Any]:
        link = {"link": self.link} if self.link else {}
        return self.decision() | {"outcome": self.outcome, "reply": self.reply} | link

    def calls(self) -> str:
        """In the paper's notation, where a skill's token has a number."""

        def call(step: Step) -> str:
            values = ", ".join(f"{name}={value!r}" for name, value in step.values.items())
            token = SKILLS[step.skill].token if step.skill in SKILLS else None
            return f"{step.skill}({values})" if token is None else f"<nexa_{token}>({values})<nexa_end>"

        return " ".join(map(call, self.steps))

    def __str__(self) -> str:
        lines = {"heard": self.transcript, "call": self.calls(), "reply": self.reply, "outcome": self.outcome}
        if "wait" in self.timings_ms:
            lines["wait"] = f"{self.timings_ms['wait']} ms"
        return "\n".join(f"{label:8}{value}" for label, value in lines.items())
