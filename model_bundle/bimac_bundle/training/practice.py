"""Spends training on the patterns that still go wrong. Most are mastered early, and would only cost time."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from bimac_bundle.training.examples import Example

MASTERED = 0.1  # about the loss that label smoothing leaves
LEAST_ODDS, MEMORY = 0.15, 0.8


@dataclass
class Practice:
    losses: dict[str, float] = field(default_factory=dict)
    """A running mean for each pattern."""

    def pick(self, draw: Callable[[random.Random], Example], rng: random.Random) -> Example:
        """A real request is always taken, and never sought out: the hardest of those have wrong labels."""
        while True:
            example = draw(rng)
            if rng.random() < LEAST_ODDS + max(0, self.losses.get(example.pattern, 1) - MASTERED):
                return example

    def note(self, batch: Sequence[Example], losses: Sequence[float]) -> None:
        for example, loss in zip(batch, losses, strict=True):
            if example.pattern:
                self.losses[example.pattern] = MEMORY * self.losses.get(example.pattern, 1) + (
                    1 - MEMORY
                ) * min(loss, 3)
