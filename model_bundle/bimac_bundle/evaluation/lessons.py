"""What teaching gains on the model-written wordings of `lessons.jsonl`, and what it costs other requests.

python -m bimac_bundle.evaluation.lessons [OTHERS.jsonl]
"""

import json
import sys
from importlib.resources import files
from pathlib import Path

import msgspec

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.step import Step
from bimac_bundle.first_use import guest_assistant

TAUGHT = 30


class Wording(msgspec.Struct):
    text: str
    skill: str
    paraphrases: list[str]


class Other(msgspec.Struct):
    text: str


def decided(assistant: Assistant, text: str) -> list[Step]:
    assistant.decide(exchange := Exchange("en"), text)
    return exchange.steps


def measure(assistant: Assistant, others: list[str]) -> dict[str, int]:
    """Teaches the first wordings that the model gets wrong, and counts the `others` that change skill."""

    def route(text: str) -> list[str]:
        return ["asks" if step.doubts else step.skill for step in decided(assistant, text)]

    lines = (files("bimac_bundle.evaluation") / "lessons.jsonl").read_bytes()
    wordings = msgspec.json.Decoder(Wording).decode_lines(lines)
    wrong = [each for each in wordings if route(each.text) != [each.skill]][:TAUGHT]
    paraphrases = [(text, each.skill) for each in wrong for text in each.paraphrases]
    right_before = sum(route(text) == [skill] for text, skill in paraphrases)
    routes_before = [route(text) for text in others]

    for each, mistaken in [(each, decided(assistant, each.text)[0].skill) for each in wrong]:
        assistant.home.store.lessons.teach(each.text, each.skill, mistaken)
    return {
        "taught": len(wrong),
        "taught_right": sum(route(each.text) == [each.skill] for each in wrong),
        "paraphrases": len(paraphrases),
        "paraphrases_right_before": right_before,
        "paraphrases_right": sum(route(text) == [skill] for text, skill in paraphrases),
        "others": len(others),
        "others_changed": sum(
            route(text) != before for text, before in zip(others, routes_before, strict=True)
        ),
    }


if __name__ == "__main__":
    cases = b"\n".join(Path(name).read_bytes() for name in sys.argv[1:])
    with guest_assistant() as guest:
        print(
            json.dumps(
                measure(guest, [case.text for case in msgspec.json.Decoder(Other).decode_lines(cases)])
            )
        )
