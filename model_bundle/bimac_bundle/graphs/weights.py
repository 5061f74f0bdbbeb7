"""Reading a checkpoint one tensor at a time, without torch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import ml_dtypes  # noqa: F401  Importing it teaches numpy bfloat16.
import numpy as np
from safetensors import safe_open

from bimac.models.runtime import Floats


@dataclass(frozen=True)
class Weights:
    """A view of a safetensors file. `weights / "layers.0"` narrows it, as with a path."""

    checkpoint: Any
    names: frozenset[str]
    prefix: str = ""
    lora: Mapping[str, Floats] = field(default_factory=dict)
    """For a matrix `x.weight`, the product of `x.a` and `x.b` is added to it."""

    @classmethod
    def open(cls, file: Path) -> Self:
        checkpoint = safe_open(file, "numpy")
        return cls(checkpoint, frozenset(checkpoint.keys()))

    def __truediv__(self, name: str) -> Self:
        return replace(self, prefix=f"{self.prefix}{name}.")

    def __getitem__(self, name: str) -> Floats:
        tensor = np.asarray(self.checkpoint.get_tensor(self.prefix + name), np.float32)
        a, b = (self.lora.get(self.prefix + name.replace("weight", half)) for half in "ab")
        return tensor if a is None or b is None else tensor + (a @ b).T

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.names

    def count(self) -> int:
        own = (name for name in self.names if name.startswith(self.prefix))
        return sum(math.prod(self.checkpoint.get_slice(name).get_shape()) for name in own)
