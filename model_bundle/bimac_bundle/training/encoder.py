"""The frozen sentence encoder in torch, with its LoRA, run over a batch of requests."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bimac_bundle.graphs.sentences import ADAPTED
from bimac_bundle.graphs.weights import Weights
from bimac_bundle.sources import MINILM

ROWS = 32  # Batches are filled up to a multiple of it, since torch compiles its products anew for each size.
GROUP = 16


class Encoder:
    def __init__(self, precision: torch.dtype) -> None:
        """`precision` is that of the products; the residual stream is always float32."""
        config, model = MINILM.json("config.json"), Weights.open(MINILM.fetch("model.safetensors"))
        self._precision, self._epsilon = precision, config["layer_norm_eps"]
        self._heads, self._depth = config["num_attention_heads"], config["num_hidden_layers"]
        offsets = model["embeddings.position_embeddings.weight"]
        self._offsets = torch.asarray(offsets + model["embeddings.token_type_embeddings.weight"][0])

        def pair(*names: str) -> list[Tensor]:
            parts = ([model[f"{name}.{part}"] for name in names] for part in ("weight", "bias"))
            return [torch.asarray(np.concatenate(part)) for part in parts]

        self._products = {
            f"lora.encoder.{index}.{product}": pair(*(f"encoder.layer.{index}.{name}" for name in names))
            for index in range(self._depth)
            for product, names in ADAPTED.items()
        }
        self._products = {
            name: [each.to(precision) for each in both] for name, both in self._products.items()
        }
        self._first_norm = pair("embeddings.LayerNorm")
        self._norms = [
            [pair(f"encoder.layer.{index}.{name}.LayerNorm") for name in ("attention.output", "output")]
            for index in range(self._depth)
        ]

    def adapted_shapes(self) -> dict[str, torch.Size]:
        return {name: weight.shape for name, (weight, _) in self._products.items()}

    def run(self, sequences: Sequence[Tensor], lora: Mapping[str, Tensor]) -> list[Tensor]:
        """The last states of each sequence. Only attention pads, and only among sequences of like length."""
        order = sorted(range(len(sequences)), key=lambda index: len(sequences[index]))
        filler = torch.zeros(ROWS - sum(map(len, sequences)) % ROWS, self._offsets.shape[1])
        ordered = [*(sequences[index] for index in order), filler]
        lengths = list(map(len, ordered))
        groups = [_Padding(lengths[:-1][start : start + GROUP]) for start in range(0, len(order), GROUP)]
        groups.append(_Padding(lengths[-1:]))

        def adapted(x: Tensor, index: int, product: str) -> Tensor:
            name, x = f"lora.encoder.{index}.{product}", x.to(self._precision)
            a, b = (lora[f"{name}.{half}"].to(self._precision) for half in "ab")
            return torch.addmm(functional.linear(x, *self._products[name]), x @ a, b)

        offsets = self._offsets[torch.cat([torch.arange(length) for length in lengths])]
        x = self._norm(torch.cat(ordered) + offsets, self._first_norm)
        for index, (after_attention, after_mixing) in enumerate(self._norms):
            packed = adapted(x, index, "qkv").float().split([group.positions for group in groups])
            attended = torch.cat(
                [g.attend(rows, self._heads) for g, rows in zip(groups, packed, strict=True)]
            )
            x = self._norm(x + adapted(attended, index, "out"), after_attention)
            x = self._norm(x + adapted(functional.gelu(adapted(x, index, "up")), index, "down"), after_mixing)
        states = dict(zip(order, x.split(lengths)[:-1], strict=True))
        return [states[index] for index in range(len(order))]

    def _norm(self, x: Tensor, weights: Sequence[Tensor]) -> Tensor:
        return functional.layer_norm(x, weights[0].shape, weights[0], weights[1], self._epsilon)


class _Padding:
    """Between rows that follow each other and a rectangle of them."""

    def __init__(self, lengths: Sequence[int]) -> None:
        self.positions = sum(lengths)
        self._real = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        self._rows = self._real.flatten().cumsum(0) - 1
        self._mask = torch.where(self._real, 0, -torch.inf)[:, None, None]
        self._kept = self._real.flatten().nonzero()[:, 0]

    def attend(self, packed: Tensor, heads: int) -> Tensor:
        padded = packed.index_select(0, self._rows).view(*self._real.shape, 3, heads, -1)
        query, key, value = (each.transpose(1, 2) for each in padded.unbind(2))
        # Written out, since torch's own attention is slow on such short sequences.
        attended: Tensor = (query @ key.mT * key.shape[-1] ** -0.5 + self._mask).softmax(-1) @ value
        return attended.transpose(1, 2).reshape(len(self._rows), -1).index_select(0, self._kept)
