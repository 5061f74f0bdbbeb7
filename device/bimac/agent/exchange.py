"""The record of one request, filled in as it goes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from bimac.agent.deciding.filling import Call
from bimac.agent.plan import Plan
from bimac.language import Language, Text
from bimac.models.scene import SeenPhoto
from bimac.models.vision import Sight
from bimac.skills.skill import Outcome, Result

# Until something is done, nothing was.
UNFINISHED = Result(Outcome.CANCELLED, Text("", ""))


@dataclass
class Exchange:
    language: Language
    scene: SeenPhoto | None = None
    transcript: str = ""
    plan: Plan = field(default_factory=Plan)
    result: Result = UNFINISHED
    replies: list[str] = field(default_factory=list)
    timings_ms: dict[str, int] = field(default_factory=dict)
    awaits: bool = False
    """It has asked for a tap or an answer, and has had none."""
    secret: str = ""
    touched_at: float = field(default_factory=time.monotonic)

    @property
    def call(self) -> Call:
        """The first step."""
        return self.plan.calls[0]

    @property
    def sight(self) -> Sight | None:
        return self.scene.sight if self.scene else None

    @property
    def age(self) -> float:
        """Seconds since anything was said in it."""
        return time.monotonic() - self.touched_at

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

    def conclude(self, result: Result) -> str:
        self.result, self.secret = result, result.secret or self.secret
        return self.say(result.reply)

    @property
    def outcome(self) -> Outcome:
        return self.result.outcome

    @property
    def reply(self) -> str:
        return (" " if self.language == "en" else "").join(self.replies)

    @property
    def reply_on_record(self) -> str:
        return self.reply.replace(self.secret, "…") if self.secret else self.reply

    def decision(self) -> dict[str, Any]:
        calls = [self.plan.bound(index) for index in range(len(self.plan.calls))]
        steps = [{"skill": call.skill.name, "args": dict(call.args)} for call in calls]
        return steps[0] | {
            "steps": steps,
            "confidence": round(min(call.confidence for call in calls), 2),
            "transcript": self.transcript,
            "timings_ms": self.timings_ms,
        }

    def summary(self) -> dict[str, Any]:
        link = {"link": self.result.link} if self.result.link else {}
        return self.decision() | {"outcome": self.outcome, "reply": self.reply} | link

    def __str__(self) -> str:
        calls = " ".join(map(str, self.plan.calls))
        lines = {"heard": self.transcript, "call": calls, "reply": self.reply, "outcome": self.outcome}
        if "wait" in self.timings_ms:
            lines["wait"] = f"{self.timings_ms['wait']} ms"
        return "\n".join(f"{label:8}{value}" for label, value in lines.items())
