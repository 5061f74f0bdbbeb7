"""Another language model's view of an argument: how readily it would give that answer from the request."""

import random
from functools import lru_cache
from statistics import mean

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from bimac.agent.deciding.constraints import UNSAID, Slot
from bimac.language import language_of
from bimac.parsing.words import Words
from bimac_bundle.sources import Source
from bimac_bundle.training.examples import Examples

JUDGE = Source("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2")
ACCEPTS = -9.0  # log probability of the whole answer
NO_ANSWER = "unanswerable"
TRIALS = 200


class Judge:
    """It reads English only."""

    def __init__(self, precision: torch.dtype) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(JUDGE.repository, revision=JUDGE.revision)
        self._model = AutoModelForSeq2SeqLM.from_pretrained(
            JUDGE.repository, revision=JUDGE.revision, dtype=precision
        )
        self._belief = lru_cache(256)(self._log_probability)

    def on_pick(self, words: Words, slot: Slot, index: int) -> float:
        option = slot[index]
        answer = (
            (NO_ANSWER if option == UNSAID else option) if isinstance(option, str) else words.quote(option)
        )
        question = (
            f'What is the {slot.name.replace("_", " ")}? If the question is {NO_ANSWER}, say "{NO_ANSWER}".'
        )
        return self._belief(f'A user said: "{words.text}"\n\n{question}', answer)

    def _log_probability(self, prompt: str, answer: str) -> float:
        labels = self._tokenizer(answer, return_tensors="pt").input_ids
        with torch.no_grad():
            loss = self._model(**self._tokenizer(prompt, return_tensors="pt"), labels=labels).loss
        return -float(loss) * int(labels.numel())


def measure(judge: Judge, examples: Examples, rng: random.Random) -> dict[str, float]:
    """On the grammar's known labels, each against one wrong option drawn at random."""
    beliefs: list[tuple[float, float]] = []
    while len(beliefs) < TRIALS:
        example = examples.draw(rng, real_share=0)
        known = [(slot, right) for slot, right in example.targets if right is not None and len(slot) > 1]
        if known and language_of(example.words.text) == "en":
            slot, right = rng.choice(known)
            wrong = rng.choice([index for index in range(len(slot)) if index != right])
            beliefs.append(
                (judge.on_pick(example.words, slot, right), judge.on_pick(example.words, slot, wrong))
            )
    return {
        "prefers the right one": mean(right > wrong for right, wrong in beliefs),
        "accepts the right one": mean(right >= ACCEPTS for right, _ in beliefs),
        "refuses the wrong one": mean(wrong < ACCEPTS for _, wrong in beliefs),
    }
