"""A Piper voice, made quick to load and small in memory."""

import tempfile
from pathlib import Path

import onnx
import onnxruntime as ort
from onnx import helper, numpy_helper

from bimac_bundle.graphs.quantize import quantize

LARGE = 50_000  # weights


def write_voice(published: Path, file: Path) -> None:
    """Constants are folded once, which suits any CPU, and the weights go into a file that can be mapped."""
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = f"{folder}/folded.onnx"
        ort.InferenceSession(published, options, providers=["CPUExecutionProvider"])
        model = onnx.load(options.optimized_model_filepath)
    _store_as_int8(model.graph)
    onnx.save_model(model, file, save_as_external_data=True, location=file.with_suffix(".weights").name)


def _store_as_int8(graph: onnx.GraphProto) -> None:
    """Each large kernel is made float again only while it is used. The arithmetic stays float."""
    for tensor in list(graph.initializer):
        kernel = numpy_helper.to_array(tensor)
        if kernel.ndim == 3 and kernel.size >= LARGE:
            name, (levels, scales) = tensor.name, quantize(kernel.reshape(len(kernel), -1))
            tensor.CopyFrom(numpy_helper.from_array(levels.reshape(kernel.shape), f"{name}.levels"))
            graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
            graph.node.insert(
                0, helper.make_node("DequantizeLinear", [tensor.name, f"{name}.scales"], [name], axis=0)
            )
