"""The blocks of a SigLIP image encoder. SmolVLM has one, and the classifier is another."""

from functools import partial

from onnx import TensorProto

from bimac_bundle.graphs.linear import Linear
from bimac_bundle.graphs.stream import Stream
from bimac_bundle.graphs.weights import Weights
from bimac_bundle.graphs.writer import GraphWriter, Tensor, projections


def embed_patches(graph: GraphWriter, stream: Stream, model: Weights, side: int, patch: int) -> None:
    """Starts the stream from the input `x`, a square of RGB bytes."""
    pixels = graph.apply("Cast", graph.input("x", [side, side, 3], TensorProto.UINT8), to=TensorProto.FLOAT)
    # The patch embedding stays float: int8 would round away the fine detail in a patch.
    kernel = model["embeddings.patch_embedding.weight"].transpose(2, 3, 1, 0).reshape(-1, stream.width)
    offsets = model["embeddings.patch_embedding.bias"] + model["embeddings.position_embedding.weight"]
    kernel, offsets = kernel * (2 / 255), offsets - kernel.sum(axis=0)  # It was trained on -1 to 1.
    patches = graph.apply("MatMul", gather_squares(graph, pixels, side, patch), stream.as_stream(kernel))
    stream.resume(graph, graph.add(patches, stream.as_stream(offsets)))


def add_layer(stream: Stream, layer: Weights, heads: int) -> None:
    query, key, value, out = map(Linear.of, projections(layer / "self_attn"))
    read = partial(stream.read, layer / "layer_norm1")
    stream.add_attended(stream.graph.attend(read(query), read(key), read(value, stream.width), heads), out)
    stream.feed_forward(layer / "layer_norm2", layer / "mlp.fc1", "FastGelu", layer / "mlp.fc2")


def gather_squares(graph: GraphWriter, grid: Tensor, side: int, square: int) -> Tensor:
    """Make each `square` by `square` block of a grid into one position."""
    count = side // square
    blocks = graph.apply("Transpose", graph.reshape(grid, count, square, count, -1), perm=[0, 2, 1, 3])
    return graph.reshape(blocks, 1, count * count, -1)
