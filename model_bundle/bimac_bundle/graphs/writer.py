"""A small vocabulary for writing transformer graphs. Tensors are (1, positions, width) unless noted."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from bimac.models.runtime import Floats
from bimac_bundle.graphs.quantize import BLOCK, LEVELS, quantize_for_product, rotate, rotation
from bimac_bundle.graphs.weights import Weights

Tensor = str
Operand = Tensor | NDArray[Any]

MICROSOFT = "com.microsoft"
MICROSOFT_OPERATORS = {
    "FastGelu",
    "Gelu",
    "GroupQueryAttention",
    "MatMulIntegerToFloat",
    "MultiHeadAttention",
}


class GraphWriter:
    def __init__(self) -> None:
        self._graph = onnx.GraphProto()
        self._renamed: dict[Tensor, str] = {}
        self._rotation = self.constant(rotation())

    def input(self, name: str, shape: Sequence[int | str], element: int = TensorProto.FLOAT) -> Tensor:
        self._graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, name: str, tensor: Tensor) -> None:
        """The tensor is renamed: an Identity node would copy, and the KV cache must not be copied."""
        self._renamed[tensor] = name
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def constant(self, value: NDArray[Any]) -> Tensor:
        name = f"constant.{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(value, name))
        return name

    def node(self, operator: str, *operands: Operand, outputs: int, **attributes: Any) -> list[Tensor]:
        name = f"{operator}.{len(self._graph.node)}"
        inputs = [operand if isinstance(operand, str) else self.constant(operand) for operand in operands]
        results = [f"{name}:{index}" for index in range(outputs)]
        domain = MICROSOFT if operator in MICROSOFT_OPERATORS else ""
        self._graph.node.append(
            helper.make_node(operator, inputs, results, name, domain=domain, **attributes)
        )
        return results

    def apply(self, operator: str, *operands: Operand, **attributes: Any) -> Tensor:
        return self.node(operator, *operands, outputs=1, **attributes)[0]

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return self.apply("Reshape", x, np.array(shape, np.int64))

    def add(self, x: Operand, y: Operand) -> Tensor:
        return self.apply("Add", x, y)

    def layer_norm(self, x: Tensor, weights: Weights, epsilon: float) -> Tensor:
        return self.apply("LayerNormalization", x, weights["weight"], weights["bias"], epsilon=epsilon)

    def rms_norm(self, x: Tensor, weights: Weights, epsilon: float) -> Tensor:
        return self.apply("SimplifiedLayerNormalization", x, weights["weight"], epsilon=epsilon)

    def linear(self, x: Tensor, *layers: Weights) -> Tensor:
        """The layers' outputs side by side, from one int8 product."""
        matrices = [layer["weight"] for layer in layers]
        product = self.int8_product(x, np.concatenate(matrices))
        if not any("bias" in layer for layer in layers):
            return product
        biases = [
            layer["bias"] if "bias" in layer else np.zeros(len(matrix), np.float32)
            for layer, matrix in zip(layers, matrices, strict=True)
        ]
        return self.add(product, np.concatenate(biases))

    def int8_product(self, x: Tensor, matrix: Floats) -> Tensor:
        """`x @ matrix.T` with both sides rotated, then rounded to int8.

        Each position gets its own scale, so its result does not depend on what shares the pass.
        """
        levels, scales = quantize_for_product(rotate(matrix))
        blocks = self.apply("MatMul", self.reshape(x, -1, BLOCK), self._rotation)
        rotated = self.reshape(blocks, 1, -1, matrix.shape[1])
        largest = self.apply("ReduceMax", self.apply("Abs", rotated), np.array([-1], np.int64))
        peak = self.add(largest, np.array(1e-12, np.float32))
        step, zero = self.constant(np.array(1 / LEVELS, np.float32)), self.constant(np.array(128, np.uint8))
        rounded = self.apply("QuantizeLinear", self.apply("Div", rotated, peak), step, zero)
        product = self.apply("MatMulIntegerToFloat", rounded, levels.T, step, scales, zero)
        return self.apply("Mul", product, peak)

    def adapted(self, x: Tensor, layers: Sequence[Weights], a: Floats, b: Floats, gate: Tensor) -> Tensor:
        """`linear`, plus a low-rank float branch that `gate` switches."""
        narrow = self.apply("Mul", self.apply("MatMul", x, a), gate)
        return self.add(self.linear(x, *layers), self.apply("MatMul", narrow, b))

    def split(self, x: Tensor, parts: int) -> list[Tensor]:
        return self.node("Split", x, outputs=parts, axis=-1, num_outputs=parts)

    def self_attention(self, x: Tensor, projections: Sequence[Weights], heads: int) -> Tensor:
        """Unmasked attention. `projections` are those of the query, key, value and output."""
        query, key, value = self.split(self.linear(x, *projections[:3]), 3)
        return self.linear(
            self.apply("MultiHeadAttention", query, key, value, num_heads=heads), projections[3]
        )

    def feed_forward(self, x: Tensor, first: Weights, activation: str, second: Weights) -> Tensor:
        return self.linear(self.apply(activation, self.linear(x, first)), second)

    def save(self, file: Path) -> None:
        """The weights go into a file beside the graph, which onnxruntime maps instead of parsing."""
        self._graph.name = file.stem
        for node in self._graph.node:
            for names in (node.input, node.output):
                names[:] = [self._renamed.get(name, name) for name in names]
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(MICROSOFT, 1)]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=10)
        onnx.save_model(model, file, save_as_external_data=True, location=f"{file.stem}.weights")


def projections(attention: Weights) -> list[Weights]:
    """The four layers of an attention block, as SigLIP and Whisper name them."""
    return [attention / name for name in ("q_proj", "k_proj", "v_proj", "out_proj")]
