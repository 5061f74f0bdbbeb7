"""Functional tokens for skills that the adapter was not trained on, fitted from a few phrases."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from bimac.agent.deciding.constraints import UNSAID, Slot
from bimac.models.runtime import Floats
from bimac.models.sentences import SentenceEncoder
from bimac.parsing.words import Span, Words
from bimac.skills.signature import PLACEHOLDER, Recipient
from bimac.skills.skill import Skill

SHRINKAGE = 2.0
LEAST_LIKENESS, LEAST_FOR_A_FRAME = 0.3, 0.5
LEAST_OVER_A_MESSAGE = 0.65  # A message can be about anything, an owner's skill included.
NEAREST_RIVALS = 3
# For each word in a span: those of the examples are the frame, and the others are the value.
FRAME_WORD, OTHER_WORD = -4.0, 2.0
NEVER = -1e4


class FittedTokens:
    """A token's output row is the mean of its phrases, in a space that plays down what requests share."""

    def __init__(
        self, skills: Sequence[Skill], sentences: SentenceEncoder, trained: Mapping[str, Floats]
    ) -> None:
        self._skills = skills
        rivals = trained["rivals"]
        self._centre = rivals.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(rivals.T))
        self._whitening = (axes / np.sqrt(variances + SHRINKAGE * variances.mean())).astype(np.float32)
        self._rivals = self._whitened(rivals)

        self._sentences = sentences
        self._rows, self._frames = [], {}
        for skill in skills:
            phrases = [Words.of(" ".join(PLACEHOLDER.sub(" ", text).split())) for text in skill.examples]
            self._rows.append(_unit(np.mean([self._place(words) for words in phrases], axis=0)))
            if any(map(PLACEHOLDER.search, skill.examples)):
                self._frames[skill.name] = {word for words in phrases for word in words}
        usual = np.mean([row for name, row in trained.items() if name.endswith(".input")], axis=0)
        self.input_rows = {f"skill.{skill.name}.input": usual for skill in skills}

    def pick(self, words: Words, built_in: Skill | None = None) -> Skill | None:
        """The nearest, unless the request is more like those that the built-in tokens were trained on."""
        is_message = built_in and any(isinstance(argument, Recipient) for argument in built_in.arguments)
        whole, best, best_margin = self._place(words), None, 0.0
        for skill, row in zip(self._skills, self._rows, strict=True):
            request, least = whole, LEAST_LIKENESS
            if frame := self._frames.get(skill.name):
                if frame.isdisjoint(words):
                    continue
                request, least = self._place(_without_value(words, frame)), LEAST_FOR_A_FRAME
            rivalry = float(np.sort(self._rivals @ request)[-NEAREST_RIVALS:].mean())
            margin = float(row @ request) - max(rivalry, least, LEAST_OVER_A_MESSAGE if is_message else 0)
            if margin > best_margin:
                best, best_margin = skill, margin
        return best

    def option_opinion(self, skill: Skill, slot: Slot, words: Words) -> Floats:
        """What a trained skill has from `Adapter.option_opinion`."""
        if slot.cue == "number":  # A value that was said is meant, and the model only chooses among several.
            return np.array([NEVER] + [0] * len(slot.spans), np.float32)
        frame = self._frames.get(skill.name) if slot.cue == "said" else None
        worth = [FRAME_WORD if word in frame else OTHER_WORD for word in words] if frame else [0] * len(words)
        running = np.cumsum([0, *worth])
        named = [0 if option == UNSAID else NEVER for option in slot.named]
        return np.hstack([named, running[slot.spans[:, 1]] - running[slot.spans[:, 0]]], dtype=np.float32)

    def _place(self, words: Words) -> Floats:
        return self._whitened(self._sentences.encode(words).embedding)

    def _whitened(self, embeddings: Floats) -> Floats:
        return _unit((embeddings - self._centre) @ self._whitening)


def _without_value(words: Words, frame: set[str]) -> Words:
    """Free text would drown the rest, so the longest run of words outside the examples' frame is left out."""
    outside = "".join("x" if word not in frame and word[0].isalnum() else " " for word in words)
    longest = max(re.finditer("x+", outside), key=lambda run: (len(run[0]), run.start()), default=None)
    if longest is None:
        return words
    start, end = words.extent(Span(*longest.span()))
    return Words.of(" ".join((words.text[:start] + words.text[end:]).split()))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)
