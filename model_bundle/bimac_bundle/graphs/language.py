"""SmolVLM's language model, with our adapter as a gated float branch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bimac.models.runtime import Floats
from bimac_bundle.graphs.decoder import CacheShape, DecoderWriter, write_vocabulary
from bimac_bundle.graphs.weights import Weights
from bimac_bundle.graphs.writer import Tensor
from bimac_bundle.sources import SMOLVLM

# Room for the photo, the glance and the longest request: 500 Chinese characters.
CACHE_TOKENS = 768

# The products that the adapter changes, and the checkpoint's layers that make up each.
ADAPTED = {
    "qkv": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "out": ("self_attn.o_proj",),
    "down": ("mlp.down_proj",),
}
GATE_AND_UP = ("mlp.gate_proj", "mlp.up_proj")


def rotary_angles(config: Mapping[str, Any]) -> Floats:
    frequencies = config["rope_theta"] ** -(np.arange(0, config["head_dim"], 2) / config["head_dim"])
    return np.outer(np.arange(CACHE_TOKENS), frequencies).astype(np.float32)


def write_language(folder: Path, adapter: Mapping[str, Floats]) -> None:
    config = SMOLVLM.json("config.json")["text_config"]
    checkpoint = Weights.open(SMOLVLM.fetch("model.safetensors"))
    model = checkpoint / "model.text_model"
    epsilon = config["rms_norm_eps"]
    cache = CacheShape(config["num_key_value_heads"], CACHE_TOKENS, config["head_dim"])
    graph = DecoderWriter(config["hidden_size"], cache)
    gate = graph.input("gate", [1])
    rotary = [graph.constant(wave(rotary_angles(config))) for wave in (np.cos, np.sin)]

    def adapted(x: Tensor, index: int, product: str) -> Tensor:
        a, b = (adapter[f"lora.{index}.{product}.{half}"] for half in "ab")
        return graph.adapted(x, [model / f"layers.{index}.{name}" for name in ADAPTED[product]], a, b, gate)

    x = graph.embeddings
    for index in range(config["num_hidden_layers"]):
        layer = model / f"layers.{index}"
        packed = adapted(graph.rms_norm(x, layer / "input_layernorm", epsilon), index, "qkv")
        attended = graph.cached_attention(packed, index, config["num_attention_heads"], *rotary)
        x = graph.add(x, adapted(attended, index, "out"))
        normed = graph.rms_norm(x, layer / "post_attention_layernorm", epsilon)
        switch, up = graph.split(graph.linear(normed, *(layer / name for name in GATE_AND_UP)), 2)
        silu = graph.apply("Mul", switch, graph.apply("Sigmoid", switch))
        x = graph.add(x, adapted(graph.apply("Mul", silu, up), index, "down"))
    graph.output("hidden", graph.rms_norm(x, model / "norm", epsilon))
    graph.save(folder / "language.onnx")
    write_vocabulary(model["embed_tokens.weight"], checkpoint["lm_head.weight"], folder, "language")
