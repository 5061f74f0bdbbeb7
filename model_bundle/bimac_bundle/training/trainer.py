"""One stage of the decider's training."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from bimac_bundle.training.descent import Run, descend
from bimac_bundle.training.examples import Example
from bimac_bundle.training.network import Network
from bimac_bundle.training.objectives import Objective, surprise
from bimac_bundle.training.practice import Practice

MODEL_RATE = 8e-4
# By the start of each tensor's name. The pointer multiplies two trained factors, so it takes smaller steps.
MODEL_RATES = {"meaning_projection": 5e-5, "cue": 1e-3, "token": 4e-4}
ENCODER_RATES = {
    "lora.encoder": 1.2e-3,
    "context": 5e-4,
    "sounds": 2e-3,
    "pointer.query": 5e-5,
    "pointer": 5e-4,
    "slot": 3e-3,
}
ENCODER_RATES |= {"option": 2e-3, "guess": 2e-3}


@dataclass(frozen=True)
class Stage:
    name: str
    steps: int
    batch: int
    read: int
    """How many of each batch the language model reads, which costs ten times what the encoder does."""
    encoder_pace: float = 1.0
    model_pace: float = 1.0
    """Of the usual learning rates."""
    objective: Objective = surprise

    def rate(self, tensor: str) -> float:
        for rates, pace in ((ENCODER_RATES, self.encoder_pace), (MODEL_RATES, self.model_pace)):
            for start, rate in rates.items():
                if tensor.startswith(start):
                    return rate * pace
        return MODEL_RATE * self.model_pace


def run_stage(
    network: Network, stage: Stage, draw: Callable[[random.Random], Example], seed: int, checkpoint: Path
) -> None:
    practice = Practice()

    def loss(step: int, rng: random.Random) -> torch.Tensor:
        batch = [practice.pick(draw, rng) for _ in range(stage.batch)]
        losses = torch.stack(list(map(stage.objective, batch, network(batch, stage.read))))
        practice.note(batch, losses.tolist())
        return losses.mean()

    run = Run(stage.name, seed, stage.steps, stage.batch, checkpoint)
    descend(run, network.tensors, stage.rate, loss, practice.losses)
