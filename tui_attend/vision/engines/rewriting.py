"""Rewrites the published YuNet and SFace graphs into forms that ONNX Runtime runs faster.

Both new graphs take one BGR picture, as bytes. YuNet's answers are the same. SFace's widest layers work in 8-bit
integers, which turns a description by a cosine of about 0.999: far less than two frames of one face differ.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from tui_attend.vision.engine_specs import SFACE, YUNET

Array = NDArray[Any]

TO_PLANES, TO_PIXELS = [0, 3, 1, 2], [0, 2, 3, 1]  # the orders of axes that put the channels first, and last
WIDE = 256  # input channels, from which integers save more than the conversion costs
LARGEST_WEIGHT = 127
EXTENSIONS = "com.microsoft"  # the domain of ONNX Runtime's own operators


@dataclass
class Layer:
    operator: str
    inputs: list[str]
    weights: list[Array]
    attributes: dict[str, Any]


class GraphBuilder:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        """Append a node, and return the name of its output."""
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, [self._name(each) for each in inputs], [output], **attributes))
        return output

    def planes(self) -> str:
        """The picture, as the convolutions take it."""
        return self.add("Cast", self.add("Transpose", "image", perm=TO_PLANES), to=TensorProto.FLOAT)

    def finish(self, size: tuple[int | str, int | str], *outputs: str) -> bytes:
        image = helper.make_tensor_value_info("image", TensorProto.UINT8, [1, *size, 3])
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "network", [image], results, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(EXTENSIONS, 1)]
        return bytes(helper.make_model(graph, ir_version=8, opset_imports=versions).SerializeToString())

    def _name(self, value: str | Array) -> str:
        if isinstance(value, str):
            return value
        self._constants.append(numpy_helper.from_array(value, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)


def rewrite(name: str, content: bytes) -> bytes:
    """The faster form of the model file with this name."""
    return {YUNET.name: _yunet, SFACE.name: _sface}[name](_layers(content))


def _layers(content: bytes) -> dict[str, Layer]:
    """A graph's layers in order, by their outputs' names, with plain weights and batch normalisation folded in."""
    graph = onnx.load_from_string(content).graph
    known = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    layers: dict[str, Layer] = {}
    for node in graph.node:
        inputs = [name for name in node.input if name not in known]
        weights = [known[name] for name in node.input if name in known]
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        output = node.output[0]
        if node.op_type == "DequantizeLinear":
            axis, block = attributes["axis"], attributes["block_size"]
            blocks = np.arange(weights[0].shape[axis]) // block
            known[output] = (weights[0].astype(np.float32) - weights[2].take(blocks, axis)) * weights[1].take(
                blocks, axis
            )
        elif node.op_type == "Reshape" and not inputs:
            known[output] = weights[0].reshape(weights[1])
        elif node.op_type == "BatchNormalization" and layers[inputs[0]].operator in ("Conv", "Gemm"):
            layer = layers[output] = layers.pop(inputs[0])
            (gain, shift, mean, variance), (kernel, *bias) = weights, layer.weights
            gain = gain / np.sqrt(variance + attributes["epsilon"])
            layer.weights = [(kernel.T * gain).T, (sum(bias) - mean) * gain + shift]
        elif node.op_type != "Constant":
            layers[output] = Layer(node.op_type, inputs, weights, attributes)
    return layers


def _yunet(layers: dict[str, Layer]) -> bytes:
    """For pictures of any size. Gives each cell's squared confidence, and its row of 16 numbers.

    A row holds two logits, the box and five landmarks. The four heads that gave these at each stride become one.
    """
    graph = GraphBuilder()
    built = {"input": graph.planes()}

    def build(name: str) -> str:
        if name not in built:
            layer = layers[name]
            built[name] = graph.add(layer.operator, *map(build, layer.inputs), *layer.weights, **layer.attributes)
        return built[name]

    def convolution_before(layer: Layer) -> Layer:
        earlier = layers[layer.inputs[0]]
        return earlier if earlier.operator == "Conv" else convolution_before(earlier)

    def joined(heads: list[Layer]) -> list[Array]:
        return [np.concatenate(parts) for parts in zip(*(head.weights for head in heads), strict=True)]

    levels = []
    for stride in (8, 16, 32):
        depthwise = [convolution_before(layers[f"{head}_{stride}"]) for head in ("cls", "obj", "bbox", "kps")]
        pointwise = [convolution_before(layer) for layer in depthwise]
        cells = graph.add("Conv", build(pointwise[0].inputs[0]), *joined(pointwise))
        cells = graph.add("Conv", cells, *joined(depthwise), group=16, pads=[1] * 4)
        levels.append(graph.add("Reshape", graph.add("Transpose", cells, perm=TO_PIXELS), np.array([-1, 16])))
    rows = graph.add("Concat", *levels, axis=0)
    odds = [graph.add("Sigmoid", graph.add("Gather", rows, np.array(column), axis=1)) for column in (0, 1)]
    return graph.finish(("height", "width"), graph.add("Mul", *odds), rows)


def _sface(layers: dict[str, Layer]) -> bytes:
    """The network is one chain: scaling, convolutions that each have a PRelu, and a dense layer."""
    graph, chain = GraphBuilder(), list(layers.values())
    chain[2].weights[0] = chain[2].weights[0][:, ::-1]  # it was trained on RGB
    flow = graph.planes()
    for layer, following in zip(chain, [*chain[1:], None], strict=True):
        if layer.operator == "Conv" and following:
            flow = _convolution_with_prelu(graph, flow, layer, following.weights[0].ravel())
        elif layer.operator == "Gemm":
            flow = _integer_product(graph, flow, *layer.weights)
        elif layer.operator not in ("PRelu", "Dropout"):
            layer.attributes.pop("training_mode", None)
            flow = graph.add(layer.operator, flow, *layer.weights, **layer.attributes)
    return graph.finish((112, 112), flow)


def _convolution_with_prelu(graph: GraphBuilder, flow: str, layer: Layer, slopes: Array) -> str:
    """ONNX Runtime's PRelu takes longer than all the convolutions, so it is written as a*x + (1-a)*relu(x)."""
    kernel, bias = layer.weights
    if kernel.shape[1] >= WIDE and slopes.max() <= 1:  # with such slopes, that is the greater of x and a*x
        flow = _integer_product(graph, graph.add("Transpose", flow, perm=TO_PIXELS), kernel[:, :, 0, 0], bias)
        return graph.add("Transpose", graph.add("Max", flow, graph.add("Mul", flow, slopes)), perm=TO_PLANES)
    # Where 1-a is safely positive, the convolution's own weights can carry it.
    gain = 1 - slopes if slopes.max() < 0.99 else np.ones_like(slopes)
    flow = graph.add("Conv", flow, (kernel.T * gain).T, bias * gain, **layer.attributes)

    def scaled(planes: str, factors: Array) -> str:
        """As a convolution, which keeps the runtime's blocked layout and takes in the sum that follows."""
        if np.all(factors == 1):
            return planes
        return graph.add("Conv", planes, factors.reshape(-1, 1, 1, 1), group=len(factors))

    return graph.add("Add", scaled(flow, slopes / gain), scaled(graph.add("Relu", flow), (1 - slopes) / gain))


def _integer_product(graph: GraphBuilder, flow: str, matrix: Array, bias: Array) -> str:
    """The input is scaled afresh for each picture, so no faces are needed for calibration."""
    steps = np.maximum(np.abs(matrix).max(axis=1) / LARGEST_WEIGHT, np.float32(1e-20))
    integers = np.round(matrix.T / steps).astype(np.int8)
    return graph.add("DynamicQuantizeMatMul", flow, integers, steps, "", bias, domain=EXTENSIONS)
