"""Requests of several steps, joined from phrases of one. Only where the last step starts is labelled."""

import random
import re
from collections.abc import Sequence

from bimac.agent.deciding.constraints import LAST_STEP
from bimac.parsing.words import Span, Words
from bimac_bundle.training.grammar import Grammar, Group, Phrase
from bimac_bundle.training.tokens import TRAINED

SEVERAL_STEPS = Group("", [])
NEVER_A_STEP = ("none", "correct", "repeat", "pair_phone", "stop_watching")
STEPS = [name for name in TRAINED if name not in NEVER_A_STEP]
LONGEST_STEP = {"en": 10, "zh": 15}  # words


def compound(grammar: Grammar, real_steps: Sequence[str], rng: random.Random) -> Phrase:
    """`real_steps` are requests that people wrote, each of one step."""
    english = grammar.language == "en"
    gap = " " if english else ""

    def step(is_first: bool) -> str:
        while True:
            if not is_first and rng.random() < 0.3:
                text = grammar.plain([group for group in grammar.groups if group.follows], rng).text
            elif real_steps and rng.random() < 0.25:
                text = rng.choice(real_steps)
            else:
                skill = "none" if rng.random() < 0.03 else rng.choice(STEPS)
                groups = [group for group in grammar.groups if group.skill == skill and not group.leads]
                text = grammar.plain(groups, rng).text
            text = text.rstrip(".?!。？！")
            # Few people put a second sentence inside one step of several.
            if len(Words.of(text)) <= LONGEST_STEP[grammar.language] and (
                rng.random() < 0.25 or not re.search("[,.?，。？]", text)
            ):
                return text

    if rng.random() < 0.1:
        condition = grammar.plain([group for group in grammar.groups if group.leads], rng).text
        if english and rng.random() < 0.5:
            head, last = f"{step(True)} ", condition
        else:
            head, last = (
                condition + rng.choice([", ", ", then "] if english else ["，", "就", "，就"]),
                step(False),
            )
    else:
        head = grammar.draw("first", rng) + gap
        for index in range(rng.choices([1, 2, 3], [14, 5, 1])[0]):
            head += gap.join([step(index == 0), grammar.draw("joint", rng), ""])
        last = step(False)
    head = re.sub(r" (?=[,.])", "", head).lstrip()
    text = head + last + rng.choice(["", "." if english else "。"])
    return Phrase(text, {LAST_STEP: Span(len(head), len(text))}, SEVERAL_STEPS)
