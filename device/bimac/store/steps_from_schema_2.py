"""Migration 3's functions. They write plain JSON, so that they stay right however `Step` changes."""

import json
from typing import Any

SOURCES = {"handed_on": "result", "given": "given", "seen": "seen"}
TOOK_EFFECT = ("done", "handed_off", "queued", "unknown")


def steps_of_request(
    plan: str, skill: str, args: str, transcript: str, outcome: str, at: float, message: int | None
) -> str:
    """A row of schema 1 has no plan. In a plan, the step that stopped it has no outcome of its own."""
    record = json.loads(plan or "{}")
    olds = record.get("steps") or [{"skill": skill, "args": json.loads(args), "request": transcript}]
    steps, stopped = [_step(old, old["args"]) for old in olds], False
    for index, (step, old) in enumerate(zip(steps, olds, strict=True)):
        if index and olds[index - 1]["skill"] == "watch" and old.get("outcome"):
            step["status"] = "held"
        elif not stopped:
            stopped, ended = not old.get("outcome"), old.get("outcome") or outcome
            made = ["outbox", message] if message else old.get("made")
            step["result"] = {"outcome": ended, "reply": {"en": "", "zh": ""}, "made": made}
            step |= {"status": "ended", "ran_at": at if ended in TOOK_EFFECT else 0}
            step["is_unfolded"] = old["skill"] == "run_routine" and not stopped
    return json.dumps(steps, ensure_ascii=False)


def steps_of_routine(saved: str) -> str:
    return json.dumps([_step(old, old.get("given", {})) for old in json.loads(saved)], ensure_ascii=False)


def _step(old: dict[str, Any], values: dict[str, str | int]) -> dict[str, Any]:
    args = {}
    for name, value in values.items():
        source = next((new for key, new in SOURCES.items() if name in old.get(key, ())), "said")
        quote = str(value) if source == "said" and str(value) in old["request"] else ""
        args[name] = {"value": value, "source": source if value != "" else "unsaid", "quote": quote}
    return {"skill": old.get("skill", ""), "args": args, "words": old["request"]}
