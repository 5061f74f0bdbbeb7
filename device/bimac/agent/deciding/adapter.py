"""The trained rows and projections that live outside the graph.

Training runs this same code on torch tensors, so the two cannot drift apart.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from types import ModuleType
from typing import Any

import numpy as np

from bimac.agent.deciding.constraints import Slot
from bimac.models.runtime import Floats, log_softmax
from bimac.parsing.words import Words

Array = Any
"""A numpy array on the device, and a torch tensor in training."""

# Hidden states are long, about 45. Shortening them keeps one training step from swinging the logits.
STATE_SCALE = 0.2
WORDING_BUCKETS = 1 << 15
WORDED_CHOICE = 1.5
# "And tell Sam" begins a step, where "and tell me" does not.
PRONOUNS = {"me", "us", "him", "her", "them", "我", "他", "她"}


def word_runs(words: Words) -> list[int]:
    """Each word and each pair of neighbours, hashed. The first few count again, as the opening."""
    padded = ["^", *(word for word in words if word[0].isalnum()), "$"]
    runs = {*padded, *map(" ".join, pairwise(padded)), *(f"^^{word}" for word in padded[1:3])}
    return sorted(zlib.crc32(run.encode()) % WORDING_BUCKETS for run in runs)


def joint_runs(words: Words, start: int) -> list[int]:
    """The words on each side of a place where a step may start, and those that open the request, hashed."""
    listed = list(words)
    before, after = listed[:start], listed[start:]
    runs = {
        "bias",
        *(f"<{' '.join(before[-size:])}" for size in (1, 2, 3)),
        *(f">{' '.join(after[:size])}" for size in (1, 2, 3)),
        f"{before[-1]}|{after[0]}",
        f"{before[0]}>{after[0]}",
        f"{after[0]} {'them' if PRONOUNS.intersection(after[1:3]) else 'a name'}",
        f"{min(len(after), 6)} after",
        *(f"near {word}" for word in after[:6]),
        *(f"^{word}" for word in before[:4]),
    }
    return sorted(zlib.crc32(run.encode()) % WORDING_BUCKETS for run in runs)


@dataclass(frozen=True)
class Prompt:
    """A request as the model reads it: one position for the glance, one a word, and one for the whole."""

    embeddings: Floats
    """From the language model's own table."""
    meanings: Floats
    """From the sentence encoder."""


@dataclass(frozen=True)
class Adapter:
    tensors: Mapping[str, Array]
    arrays: ModuleType = np

    def embed_request(self, prompt: Prompt) -> Array:
        soft = self.arrays.asarray(prompt.meanings) @ self.tensors["meaning_projection"]
        return self.arrays.asarray(prompt.embeddings) + soft

    def skill_logits(self, request_states: Array, skills: Sequence[str]) -> Array:
        """The language model's logits for the functional tokens, and for no other token."""
        return self._rows("skill.{}.output", skills) @ (request_states[-1] * STATE_SCALE)

    def meaning_logits(self, meanings: Array, skills: Sequence[str]) -> Array:
        """A second opinion from the sentence encoder alone. Each row ends with its bias."""
        rows = self._rows("skill.{}.meaning", skills)
        return meanings @ rows[:, :-1].T + rows[:, -1]

    def wording_logits(self, words: Words, skills: Sequence[str]) -> Array:
        """An opinion from the very words. An embedding blurs "from Sam" with "to Sam", and this does not."""
        runs = word_runs(words)
        return np.array([self.tensors[f"opinion.{name}.wording"][runs].sum() for name in skills])

    def glance_logits(self, glance: Array, skills: Sequence[str]) -> Array:
        """What the photo alone suggests: people point at a meal to order it."""
        return self._rows("opinion.{}.glance", skills) @ glance

    def thing_logits(self, glance: Array, shops: Sequence[str]) -> Array:
        """Which shop sells what is in view."""
        return self._rows("opinion.{}.thing", shops) @ glance

    def embed_call(self, skill: str, slots: Sequence[Slot], slot_names: Sequence[Floats]) -> Array:
        """The functional token, then one position a slot: its cue plus its name as ordinary text."""
        cues = [
            self.tensors[f"cue.{slot.cue}"] + self.arrays.asarray(name)
            for slot, name in zip(slots, slot_names, strict=True)
        ]
        return self.arrays.stack([self.tensors[f"skill.{skill}.input"], *cues])

    def boundary_keys(self, prompt: Prompt, request_states: Array) -> Array:
        """One key for each gap between words, the two ends included, made from both its neighbours."""
        both = self.arrays.hstack([request_states * STATE_SCALE, self.arrays.asarray(prompt.meanings) * 8])
        return both[:-1] @ self.tensors["pointer.before"] + both[1:] @ self.tensors["pointer.after"]

    def option_logits(self, slot: Slot, slot_state: Array, keys: Array) -> Array:
        """A named option is scored by its row, and a span by pointing at its two boundaries."""
        state = slot_state * STATE_SCALE
        starts = keys @ (state @ self.tensors["pointer.start"])
        ends = keys @ (state @ self.tensors["pointer.end"])
        spans = starts[slot.spans[:, 0]] + ends[slot.spans[:, 1]]
        return self.arrays.hstack([self._rows("option.{}", slot.named) @ state, spans])

    def option_opinion(self, slot: Slot, words: Words, meanings: Floats) -> Array:
        """A second opinion on the same options, with no language model."""
        starts, ends = self.tensors[f"opinion.{slot.name}.edges"] @ self.gaps(meanings).T
        named = self.tensors[f"opinion.{slot.name}.named"] @ self.context(meanings)
        # Only a choice that the words alone settle has these. To an embedding, 取消静音 is much like 静音.
        if (worded := self.tensors.get(f"opinion.{slot.name}.worded")) is not None:
            named += WORDED_CHOICE * log_softmax(worded[:, word_runs(words)].sum(axis=1))
        return np.hstack([named, starts[slot.spans[:, 0]] + ends[slot.spans[:, 1]]])

    def joint_opinion(self, slot: Slot, words: Words) -> Array:
        """On where the last step starts, from the very words. One step alone scores 0."""
        weights = self.tensors["opinion.joints"]
        return np.array([0, *(weights[joint_runs(words, start)].sum() for start in slot.spans[:, 0])])

    @staticmethod
    def context(meanings: Floats) -> Floats:
        """The glance, the whole request, and a bias."""
        return np.hstack([meanings[0], meanings[-1], np.float32(1)])

    @staticmethod
    def gaps(meanings: Floats) -> Floats:
        return np.hstack([meanings[:-1], meanings[1:]])

    def _rows(self, pattern: str, names: Sequence[str]) -> Array:
        return self.arrays.stack([self.tensors[pattern.format(name)] for name in names])
