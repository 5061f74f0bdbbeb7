"""SigLIP's image encoder, with the catalogue as its last layer: RGB bytes in, each name's log odds out."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from bimac.models.classifier import SIDE
from bimac.models.runtime import Floats
from bimac_bundle.graphs.linear import Linear
from bimac_bundle.graphs.siglip import add_layer, embed_patches
from bimac_bundle.graphs.stream import Stream
from bimac_bundle.graphs.weights import Weights
from bimac_bundle.graphs.writer import GraphWriter, Tensor
from bimac_bundle.sources import SIGLIP

CATALOGUE = "catalogue."
ROWS, ENTRIES = f"{CATALOGUE}rows", f"{CATALOGUE}entries"
# Its config.json leaves these to the defaults of transformers.
PATCH, WIDTH, HEADS, LAYERS, EPSILON = 16, 768, 12, 12, 1e-6


def write_classifier(folder: Path, adapter: Mapping[str, Floats]) -> None:
    checkpoint = Weights.open(SIGLIP.fetch("model.safetensors"))
    model, graph = checkpoint / "vision_model", GraphWriter()
    embed_patches(graph, stream := Stream(WIDTH, EPSILON, is_centred=True), model, SIDE, PATCH)
    for index in range(LAYERS):
        add_layer(stream, model / f"encoder.layers.{index}", HEADS)
    rows = adapter[ROWS] * np.exp(checkpoint["logit_scale"])
    names = Linear(rows, np.repeat(checkpoint["logit_bias"], len(rows)))
    graph.output("log_odds", graph.linear(graph.apply("LpNormalization", _pooled(stream, model)), names))
    graph.save(folder / "classifier.onnx")
    (folder / "classifier.json").write_bytes(adapter[ENTRIES].tobytes())


def _pooled(stream: Stream, model: Weights) -> Tensor:
    """One learned query attends to every patch."""
    graph, head = stream.graph, model / "head"
    query, *others = map(
        Linear, *(np.split(head[f"attention.in_proj_{each}"], 3) for each in ("weight", "bias"))
    )
    key, value = (stream.read(model / "post_layernorm", each) for each in others)
    attended = graph.attend(graph.constant(head["probe"] @ query.matrix.T + query.bias), key, value, HEADS)
    x = graph.linear(attended, Linear.of(head / "attention.out_proj"))
    widened = graph.linear(graph.layer_norm(x, head / "layernorm", EPSILON), Linear.of(head / "mlp.fc1"))
    return graph.add(x, graph.linear(graph.apply("FastGelu", widened), Linear.of(head / "mlp.fc2")))
