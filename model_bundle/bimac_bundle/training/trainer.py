"""Training the adapter on examples. Each step has its own seed, so a resumed run repeats an unbroken one."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from bimac.agent.deciding.adapter import Adapter
from bimac.agent.deciding.prompts import Prompter
from bimac.errors import BimacError
from bimac_bundle.training.backbone import Backbone
from bimac_bundle.training.examples import Example
from bimac_bundle.training.opinions import NAMES, skill_numbers

# The pointer multiplies two trained factors, so it takes smaller steps.
LEARNING_RATES = {
    "lora": 1.5e-3,
    "pointer": 2e-4,
    "meaning_projection": 5e-4,
    "skill": 2e-3,
    "cue": 1e-3,
    "option": 2e-3,
}
WARM_UP_STEPS = 30
OPINION_IN_TRAINING = 0.5  # less than on the device, or the model would have little left to learn
CHECKPOINT_STEPS = 25


@dataclass(frozen=True)
class Plan:
    seed: int
    steps: int
    batch: int = 16
    pace: float = 1.0
    """Of the usual learning rates."""


class Trainer:
    def __init__(self, backbone: Backbone, prompter: Prompter, tensors: dict[str, Tensor]) -> None:
        self.adapter = Adapter(tensors, torch)
        self._backbone = backbone
        self._prompter = prompter
        self._tensors = tensors
        groups = [
            {"params": [value for name, value in tensors.items() if name.split(".")[0] == part], "lr": rate}
            for part, rate in LEARNING_RATES.items()
        ]
        self._optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)

    def run(self, draw: Callable[[random.Random], Example], plan: Plan, checkpoint: Path) -> None:
        done = self._resume(checkpoint, plan) if checkpoint.exists() else 0
        with trange(done, plan.steps, initial=done, total=plan.steps, desc="Training") as progress:
            for step in progress:
                rng = random.Random(f"{plan.seed}/{step}")
                pace = min((step + 1) / WARM_UP_STEPS, (1 + math.cos(math.pi * step / plan.steps)) / 2)
                for group, rate in zip(self._optimizer.param_groups, LEARNING_RATES.values(), strict=True):
                    group["lr"] = rate * pace * plan.pace
                skill_loss, argument_loss = self.losses([draw(rng) for _ in range(plan.batch)])
                self._optimizer.zero_grad()
                (skill_loss + argument_loss).backward()
                torch.nn.utils.clip_grad_norm_(self._tensors.values(), 1.0)
                self._optimizer.step()
                progress.set_postfix(skill=skill_loss.item(), arguments=argument_loss.item())
                if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == plan.steps:
                    self._save(checkpoint, plan, step + 1)

    def losses(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Cross-entropy over exactly the options that the device's constraints allow."""
        prompts = [self._prompter.prompt(example.words, example.glimpse.sight) for example in batch]
        sequences = []
        for example, prompt in zip(batch, prompts, strict=True):
            parts = [self.adapter.embed_request(prompt)]
            if slots := [slot for slot, _ in example.targets]:
                parts.append(
                    self.adapter.embed_call(example.fills, slots, list(map(self._prompter.slot_name, slots)))
                )
            sequences.append(torch.cat(parts))
        caches = [torch.asarray(example.glimpse.cache) for example in batch]

        skill_logits, argument_loss = [], torch.zeros(())
        for example, prompt, states in zip(
            batch, prompts, self._backbone.run(sequences, caches, self._tensors), strict=True
        ):
            request_states, slot_states = (
                states[: len(prompt.embeddings)],
                states[len(prompt.embeddings) + 1 :],
            )
            skill_logits.append(self.adapter.skill_logits(request_states, NAMES))
            keys = self.adapter.boundary_keys(prompt, request_states)
            pointing = list(zip(example.targets, slot_states, strict=True))
            pointing += [(example.last_step, request_states[-1])] if example.last_step else []
            for (slot, right), state in pointing:
                if right is not None:
                    argument_loss = (
                        argument_loss - self.adapter.option_logits(slot, state, keys).log_softmax(0)[right]
                    )
        if not (routed := [index for index, example in enumerate(batch) if example.skill]):
            return torch.zeros(()), argument_loss / len(batch)
        # The model learns to route alone, and also to overrule the second opinion where that errs.
        alone, skills = torch.stack(skill_logits)[routed], skill_numbers([batch[index] for index in routed])
        meanings = torch.asarray(np.stack([prompts[index].meanings[-1] for index in routed]))
        together = alone + OPINION_IN_TRAINING * self.adapter.meaning_logits(meanings, NAMES).detach()
        skill_loss = functional.cross_entropy(
            alone, skills, label_smoothing=0.01
        ) / 2 + functional.cross_entropy(together, skills)
        return skill_loss, argument_loss / len(batch)

    def _save(self, checkpoint: Path, plan: Plan, done: int) -> None:
        state = {
            "plan": asdict(plan),
            "done": done,
            "tensors": self._tensors,
            "optimizer": self._optimizer.state_dict(),
        }
        torch.save(state, checkpoint.with_suffix(".partial"))
        checkpoint.with_suffix(".partial").replace(checkpoint)

    def _resume(self, checkpoint: Path, plan: Plan) -> int:
        state = torch.load(checkpoint, map_location=torch.get_default_device())
        if state["plan"] != asdict(plan):
            raise BimacError(
                f"{checkpoint} is from a run with {state['plan']}; repeat those options or delete it"
            )
        with torch.no_grad():
            for name, tensor in self._tensors.items():
                tensor.copy_(state["tensors"][name])
        self._optimizer.load_state_dict(state["optimizer"])
        return int(state["done"])
