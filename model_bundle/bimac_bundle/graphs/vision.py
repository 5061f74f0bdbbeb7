"""SmolVLM's SigLIP encoder and connector: one square tile of RGB bytes in, soft tokens out.

It is written as a chain of graphs, so that a request can get a word in between them.
"""

from pathlib import Path

from bimac_bundle.graphs.linear import Linear
from bimac_bundle.graphs.siglip import add_layer, embed_patches, gather_squares
from bimac_bundle.graphs.stream import Stream
from bimac_bundle.graphs.weights import Weights
from bimac_bundle.graphs.writer import GraphWriter
from bimac_bundle.sources import SMOLVLM

PARTS = 6


def write_vision(folder: Path) -> None:
    whole = SMOLVLM.json("config.json")
    config = whole["vision_config"]
    side, patch, width = config["image_size"], config["patch_size"], config["hidden_size"]
    checkpoint = Weights.open(SMOLVLM.fetch("model.safetensors")) / "model"
    model = checkpoint / "vision_model"
    graph, stream = GraphWriter(), Stream(width, config["layer_norm_eps"], is_centred=True)

    embed_patches(graph, stream, model, side, patch)
    layers_a_part = config["num_hidden_layers"] // PARTS
    for index in range(config["num_hidden_layers"]):
        if index and index % layers_a_part == 0:
            graph.output("next", stream.suspend())
            graph.save(folder / f"vision.{index // layers_a_part - 1}.onnx")
            graph = GraphWriter()
            stream.resume(graph, graph.input("x", [1, (side // patch) ** 2, width]))
        add_layer(stream, model / f"encoder.layers.{index}", config["num_attention_heads"])

    x = stream.leave(model / "post_layernorm")
    shuffled = gather_squares(graph, x, side // patch, whole["scale_factor"])
    connector = Linear.of(checkpoint / "connector.modality_projection.proj")
    graph.output("embeddings", graph.linear(shuffled, connector))
    graph.save(folder / f"vision.{PARTS - 1}.onnx")
