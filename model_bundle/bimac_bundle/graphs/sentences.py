"""The multilingual sentence encoder, a BERT, with our adapter as a gated float branch."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from bimac.language import HAN
from bimac.models.runtime import Floats
from bimac_bundle.graphs.linear import Linear
from bimac_bundle.graphs.quantize import write_embeddings
from bimac_bundle.graphs.weights import Weights
from bimac_bundle.graphs.writer import GraphWriter, Tensor
from bimac_bundle.sources import MINILM

# The products that the adapter changes, and the checkpoint's layers that make up each.
ADAPTED = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "out": ("attention.output.dense",),
    "up": ("intermediate.dense",),
    "down": ("output.dense",),
}
OTHER_LETTER = re.compile(rf"[^\W\x00-\u024f\u1e00-\u1eff{HAN}]")  # neither Latin nor Chinese


def write_sentences(folder: Path, adapter: Mapping[str, Floats]) -> None:
    config = MINILM.json("config.json")
    model = Weights.open(MINILM.fetch("model.safetensors"))
    epsilon, layers = config["layer_norm_eps"], config["num_hidden_layers"]
    graph = GraphWriter()

    words = graph.input("embeddings", [1, "positions", config["hidden_size"]])
    graph.input("gate", [1])
    offsets = (
        model["embeddings.position_embeddings.weight"] + model["embeddings.token_type_embeddings.weight"][0]
    )
    positions = graph.apply(
        "Slice", offsets, np.array([0], np.int64), graph.apply("Shape", words, start=1, end=2)
    )
    x = graph.layer_norm(graph.add(words, positions), model / "embeddings.LayerNorm", epsilon)

    def adapted(x: Tensor, index: int, product: str) -> Tensor:
        a, b = (adapter[f"lora.encoder.{index}.{product}.{half}"] for half in "ab")
        layers = [model / f"encoder.layer.{index}.{name}" for name in ADAPTED[product]]
        return graph.linear(x, Linear.of(*layers, lora=(a, b)))

    for index in range(layers):
        layer = model / f"encoder.layer.{index}"
        query, key, value = graph.split(adapted(x, index, "qkv"), 3)
        heads = graph.attend(query, key, value, config["num_attention_heads"])
        attended = adapted(heads, index, "out")
        x = graph.layer_norm(graph.add(x, attended), layer / "attention.output.LayerNorm", epsilon)
        mixed = adapted(graph.apply("Gelu", adapted(x, index, "up")), index, "down")
        x = graph.layer_norm(graph.add(x, mixed), layer / "output.LayerNorm", epsilon)
        if index + 1 == layers // 2:
            middle = x
    graph.output("middle", middle)
    graph.output("last", x)
    graph.save(folder / "sentences.onnx")
    _write_vocabulary(folder, model["embeddings.word_embeddings.weight"])


def _write_vocabulary(folder: Path, rows: Floats) -> None:
    """Other scripts keep only their single letters. Their words would take the models over a billion."""
    vocabulary = ModelProto.FromString(MINILM.fetch("sentencepiece.bpe.model").read_bytes())
    kept = {
        number: piece
        for number, piece in enumerate(vocabulary.pieces)
        if len(piece.piece) == 1 or not OTHER_LETTER.search(piece.piece)
    }
    vocabulary.ClearField("pieces")
    vocabulary.pieces.extend(kept.values())
    (folder / "sentences.pieces").write_bytes(vocabulary.SerializeToString())
    write_embeddings(rows[[0, *(number + 1 for number in kept)]], folder / "sentences.embeddings.npy")
