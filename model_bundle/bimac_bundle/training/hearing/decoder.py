"""Whisper's frozen decoder in torch, with its LoRA, over the states that the device's own encoder gave."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from bimac_bundle.graphs.weights import Weights
from bimac_bundle.graphs.whisper import EPSILON, FRAMES_A_KEY, LORA
from bimac_bundle.sources import WHISPER

DECODER = "model.decoder."
RANK = 16


class Decoder:
    def __init__(self, silence: Tensor, precision: torch.dtype) -> None:
        """`silence` holds the states of a silent window. The residual stream is always float32."""
        config, model = WHISPER.json("config.json"), Weights.open(WHISPER.fetch("model.safetensors"))
        self._heads, self._depth = config["decoder_attention_heads"], config["decoder_layers"]
        self._precision, self._silence = precision, silence[None, FRAMES_A_KEY // 2 :: FRAMES_A_KEY]
        self._weights = {
            name.removeprefix(DECODER): torch.asarray(model[name]).to(
                torch.float32 if "norm" in name else precision
            )
            for name in sorted(model.names)
            if name.startswith(DECODER)
        }

    def initial_lora(self) -> dict[str, Tensor]:
        lora = {}
        for name, weight in self._weights.items():
            if name.startswith("layers.") and weight.dim() == 2:
                product, (outputs, inputs) = LORA + DECODER + name.removesuffix(".weight"), weight.shape
                lora[f"{product}.a"] = torch.randn(inputs, RANK) / inputs**0.5
                lora[f"{product}.b"] = torch.zeros(RANK, outputs)
        return {name: tensor.requires_grad_() for name, tensor in lora.items()}

    def run(self, tokens: Sequence[Tensor], states: Sequence[Tensor], lora: Mapping[str, Tensor]) -> Tensor:
        """The logits after every token, one sequence after another."""

        def adapted(x: Tensor, name: str) -> Tensor:
            x = x.to(self._precision)
            plain = functional.linear(x, self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias"))
            if not lora:
                return plain
            a, b = (lora[f"{LORA}{DECODER}{name}.{half}"].to(self._precision) for half in "ab")
            return torch.add(plain, x @ a @ b)

        def by_head(x: Tensor, name: str) -> Tensor:
            return torch.unflatten(adapted(x, name), -1, (self._heads, -1)).transpose(1, 2)

        def attend(x: Tensor, block: str, *sources: tuple[Tensor, Tensor]) -> Tensor:
            """One softmax over several sources, each with its bias, so that a batch shares the silence."""
            query = by_head(x, f"{block}.q_proj")
            query = query * query.shape[-1] ** -0.5
            scores = [query @ by_head(source, f"{block}.k_proj").mT + bias for source, bias in sources]
            shares = (
                torch.cat(scores, -1)
                .softmax(-1)
                .to(self._precision)
                .split([each.shape[-1] for each in scores], -1)
            )
            parts = [
                share @ by_head(source, f"{block}.v_proj")
                for share, (source, _) in zip(shares, sources, strict=True)
            ]
            return adapted(torch.stack(parts).sum(0).transpose(1, 2).flatten(2), f"{block}.out_proj")

        padded, table = _padded(tokens, 8), self._weights["embed_tokens.weight"]
        x = table[padded].float() + self._weights["embed_positions.weight"][: padded.shape[1]]
        causal = torch.full((padded.shape[1],) * 2, -torch.inf).triu(1)
        audio = self._audio(states)
        for layer in (f"layers.{index}" for index in range(self._depth)):
            normed = self._norm(x, f"{layer}.self_attn_layer_norm")
            x = x + attend(normed, f"{layer}.self_attn", (normed, causal))
            x = x + attend(self._norm(x, f"{layer}.encoder_attn_layer_norm"), f"{layer}.encoder_attn", *audio)
            widened = functional.gelu(adapted(self._norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
            x = x + adapted(widened, f"{layer}.fc2")
        real = torch.cat(
            [row[: len(each)] for row, each in zip(self._norm(x, "layer_norm"), tokens, strict=True)]
        )
        return (_padded([real], 32)[0].to(self._precision) @ table.T)[: len(real)].float()

    def _audio(self, states: Sequence[Tensor]) -> list[tuple[Tensor, Tensor]]:
        """As on the device: each clip's frames, and then the thinned silence of the rest of its window."""
        frames, lengths = (
            _padded(states, 20),
            torch.tensor([len(each) for each in states])[:, None, None, None],
        )
        own = torch.where(torch.arange(frames.shape[1]) < lengths, 0, -torch.inf)
        is_after = torch.arange(self._silence.shape[1]) >= lengths // FRAMES_A_KEY
        silent = torch.where(is_after, torch.tensor(FRAMES_A_KEY).log(), -torch.inf)
        return [(frames.to(self._precision), own), (self._silence.to(self._precision), silent)]

    def _norm(self, x: Tensor, name: str) -> Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(x, weight.shape, weight, bias, EPSILON)


def _padded(rows: Sequence[Tensor], multiple: int) -> Tensor:
    """To a multiple, since torch compiles its products anew for each size."""
    length = -(-max(map(len, rows)) // multiple) * multiple
    return pad_sequence([*rows, rows[0].new_zeros(length, *rows[0].shape[1:])], batch_first=True)[:-1]
