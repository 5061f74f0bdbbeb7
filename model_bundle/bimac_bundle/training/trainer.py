"""One stage of training. Each step has its own seed, so a resumed run repeats an unbroken one."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from tqdm import trange

from bimac.errors import BimacError
from bimac_bundle.training.examples import Example
from bimac_bundle.training.network import Network
from bimac_bundle.training.objectives import Objective, surprise
from bimac_bundle.training.practice import Practice

WARM_UP_STEPS = 40
CHECKPOINT_STEPS = 50
MODEL_RATE = 8e-4
# By the start of each tensor's name. The pointer multiplies two trained factors, so it takes smaller steps.
MODEL_RATES = {"meaning_projection": 5e-5, "cue": 1e-3, "token": 4e-4}
ENCODER_RATES = {
    "lora.encoder": 1.2e-3,
    "context": 5e-4,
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
    tensors, plan = network.tensors, f"seed {seed} and {stage.steps} steps of {stage.batch}"
    rates = sorted({*map(stage.rate, tensors)})
    optimizer = torch.optim.AdamW(
        [{"params": [each for name, each in tensors.items() if stage.rate(name) == rate]} for rate in rates],
        betas=(0.9, 0.98),
        weight_decay=0.02,
        fused=True,
    )
    done, practice = 0, Practice()
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=torch.get_default_device())
        if state["plan"] != plan:
            raise BimacError(f"{checkpoint} is from a run with {state['plan']}; repeat that or delete it")
        with torch.no_grad():
            for name, tensor in tensors.items():
                tensor.copy_(state["tensors"][name])
        if state["done"] == stage.steps:
            return
        optimizer.load_state_dict(state["optimizer"])
        done, practice = state["done"], Practice(state["losses"])

    with trange(
        done, stage.steps, initial=done, total=stage.steps, desc=f"Training: {stage.name}"
    ) as progress:
        for step in progress:
            rng = random.Random(f"{seed}/{stage.name}/{step}")
            torch.manual_seed(rng.getrandbits(32))
            pace = min((step + 1) / WARM_UP_STEPS, 1, 1.5 * (1 - step / stage.steps))
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * pace
            batch = [practice.pick(draw, rng) for _ in range(stage.batch)]
            logits = network(batch, stage.read)
            losses = torch.stack(list(map(stage.objective, batch, logits)))
            practice.note(batch, losses.tolist())
            optimizer.zero_grad()
            losses.mean().backward()
            torch.nn.utils.clip_grad_norm_(tensors.values(), 1.0)
            optimizer.step()
            progress.set_postfix(loss=losses[: stage.read or None].mean().item(), refresh=False)
            if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == stage.steps:
                state = {
                    "plan": plan,
                    "done": step + 1,
                    "losses": practice.losses,
                    "tensors": tensors,
                    "optimizer": optimizer.state_dict(),
                }
                torch.save(state, checkpoint.with_suffix(".partial"))
                checkpoint.with_suffix(".partial").replace(checkpoint)
