"""The trained rows and projections that live outside the graphs.

Training runs this same code on torch tensors, so the two cannot drift apart.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from bimac.agent.deciding.constraints import PLANS, Slot
from bimac.agent.deciding.prompts import Prompt
from bimac.models.runtime import Floats

Array = Any
"""A numpy array on the device, and a torch tensor in training."""

# Hidden states are about 45 long, and meanings 1. Scaled, one training step moves the logits alike for both.
STATE_SCALE, MEANING_SCALE = 0.1, 8.0
# The layers add vectors hundreds long, so the whole request's soft token would otherwise be lost among them.
LAST_GAIN = 1200.0
NO_JOINT = -30.0


@dataclass(frozen=True)
class Adapter:
    tensors: Mapping[str, Array]
    arrays: ModuleType = np

    def embed_pieces(self, prompt: Prompt) -> Array:
        """For the sentence encoder: the request, then one position for what is known around it."""
        asarray = self.arrays.asarray
        around = asarray(prompt.glance) @ self.tensors["context.glance"]
        around = around + self.tensors["context.print"] * prompt.has_print
        around = around + self.tensors["context.part" if prompt.is_part else "context.whole"]
        pieces = asarray(prompt.pieces.embeddings)
        if len(heard := np.flatnonzero(prompt.sounds.any(axis=0))):
            pieces = pieces + asarray(prompt.sounds[:, heard]) @ self.tensors["sounds"][heard]
        return self.arrays.vstack([pieces, around])

    def meanings(self, prompt: Prompt, encoded: Array) -> Array:
        """From the encoder's states, one row for the glance, one a word, and one for the whole request."""
        asarray, hstack, pieces = self.arrays.asarray, self.arrays.hstack, encoded[:-1]
        words = hstack([_unit(asarray(prompt.pieces.of_words) @ pieces), asarray(prompt.spellings)])
        whole = hstack([_unit(pieces.sum(0)), _unit(encoded[-1])])
        return self.arrays.vstack([asarray(prompt.glance), words, whole])

    def embed_request(self, embeddings: Floats, meanings: Array) -> Array:
        """For the language model: its own embedding of each position, plus the meaning as a soft token."""
        soft = meanings @ self.tensors["meaning_projection"]
        return self.arrays.asarray(embeddings) + self.arrays.vstack([soft[:-1], soft[-1] * LAST_GAIN])

    def embed_call(self, token: str, slot_names: Floats) -> Array:
        """The functional token, then one position a slot: a cue plus the slot's name as ordinary text."""
        cues = self.tensors["cue"] + self.arrays.asarray(slot_names)
        return self.arrays.vstack([self.tensors[f"token.{token}.input"], cues])

    def joined(self, states: Array, meanings: Array) -> Array:
        """The language model's states beside the meanings that it was given. The slots read both."""
        return self.arrays.hstack([states * STATE_SCALE, meanings * MEANING_SCALE])

    def token_logits(self, last_state: Array, tokens: Sequence[str]) -> Array:
        """The language model's logits for the functional tokens, and for no other token."""
        return self._logits(last_state * STATE_SCALE, [f"token.{token}.output" for token in tokens])

    def guess_logits(self, meaning: Array, tokens: Sequence[str]) -> Array:
        """The sentence encoder's own guess. It learns by this, and says what need not wait for a photo."""
        return self._logits(meaning * MEANING_SCALE, [f"guess.{token}" for token in tokens])

    def with_joints(self, token_logits: Array, joint_logits: Array) -> Array:
        """`PLANS` come last. Each is as likely as all the places where the request could be cut, together."""
        pooled = NO_JOINT
        if len(joint_logits):
            top = joint_logits.max()
            pooled = top + self.arrays.log(self.arrays.exp(joint_logits - top).sum())
        return self.arrays.hstack([token_logits[: -len(PLANS)], token_logits[-len(PLANS) :] + pooled])

    def boundary_keys(self, joined: Array) -> Array:
        """One key for each gap between words, the two ends included, made from both its neighbours."""
        before, after = self.tensors["pointer.before"], self.tensors["pointer.after"]
        return (joined[:-1] @ before + joined[1:] @ after).clip(min=0)

    def queries(self, joined: Array) -> Array:
        """For each slot's row, what its start and its end look for in the keys."""
        return (joined @ self.tensors["pointer.query"]).reshape(len(joined), 2, -1)

    def option_logits(self, slot: Slot, joined: Array, query: Array, keys: Array) -> Array:
        """A named option is scored by its row, and a span by pointing at its two boundaries."""
        rows = [f"option.{slot.name}.{option}" for option in slot.named]
        if rows and not len(slot.spans):
            return self._logits(joined, rows)
        starts, ends = (query + self.tensors[f"slot.{slot.name}"]) @ keys.T
        spans = starts[slot.spans[:, 0]] + ends[slot.spans[:, 1]]
        return self.arrays.hstack([self._logits(joined, rows), spans]) if rows else spans

    def _logits(self, joined: Array, names: Sequence[str]) -> Array:
        """Each row ends with its bias."""
        rows = self.arrays.stack([self.tensors[name] for name in names])
        return joined @ rows[:, :-1].T + rows[:, -1]


def _unit(rows: Array) -> Array:
    return rows / ((rows * rows).sum(-1)[..., None] + 1e-12) ** 0.5
