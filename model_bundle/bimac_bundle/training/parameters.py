"""The adapter's tensors before training. Their names and shapes follow from the skills and the models."""

from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from bimac.agent.deciding.constraints import ONE_STEP, slots
from bimac.parsing.words import Words
from bimac_bundle.sources import MINILM, SMOLVLM
from bimac_bundle.training.tokens import TRAINED

RANK = 12
POINTER_WIDTH = 128


def initial_parameters(adapted: Mapping[str, torch.Size]) -> dict[str, Tensor]:
    width = SMOLVLM.json("config.json")["text_config"]["hidden_size"]
    meaning = 2 * MINILM.json("config.json")["hidden_size"]
    tensors = {"meaning_projection": torch.randn(meaning, width) * 0.03}
    for side in ("before", "after"):
        tensors[f"pointer.{side}"] = torch.randn(width + meaning, POINTER_WIDTH) * 0.01
    for side in ("start", "end"):
        tensors[f"pointer.{side}"] = torch.randn(width, POINTER_WIDTH) * 0.005
    for name, (outputs, inputs) in adapted.items():
        tensors[f"{name}.a"] = torch.randn(inputs, RANK) / inputs**0.5
        tensors[f"{name}.b"] = torch.zeros(RANK, outputs)
    tensors[f"option.{ONE_STEP}"] = torch.zeros(width)
    for skill in TRAINED.values():
        tensors[f"skill.{skill.name}.input"] = torch.randn(width) * 0.1
        tensors[f"skill.{skill.name}.output"] = torch.zeros(width)
        tensors[f"skill.{skill.name}.meaning"] = torch.zeros(meaning + 1)
        for argument in skill.arguments:
            for slot in slots(argument, Words.of("")):
                tensors[f"cue.{slot.cue}"] = torch.randn(width) * 0.05
                tensors |= {f"option.{option}": torch.zeros(width) for option in slot.named}
    return {name: tensor.requires_grad_() for name, tensor in tensors.items()}


def save_adapter(tensors: Mapping[str, Tensor], file: Path) -> None:
    partial = file.with_suffix(".partial")
    partial.write_bytes(
        safetensors.torch.save({name: value.detach().half().cpu() for name, value in tensors.items()})
    )
    partial.replace(file)
