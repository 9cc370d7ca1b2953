"""Rewrites the published networks into forms that ONNX Runtime runs faster.

Each new graph takes one BGR picture, as bytes. YuNet's and MiniFASNet's answers are the same. SFace works mostly in
8-bit integers, which turns a description by a cosine of about 0.997: far less than two frames of one face differ.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from tui_attend.vision.engine_specs import MINIFASNET, SFACE, YUNET

Array = NDArray[Any]

TO_PLANES, TO_PIXELS = [0, 3, 1, 2], [0, 2, 3, 1]  # the orders of axes that put the channels first, and last
EXTENSIONS = "com.microsoft"  # the domain of ONNX Runtime's own operators
BLOCK = 16  # channels. The runtime's fastest convolutions need a multiple of this

FLOAT_LAYERS = 4  # SFace's first convolutions, in which rounding would lose the detail of a faint face
# A byte spans this many standard deviations about a channel's mean. PRelu shrinks what lies below, so less is kept.
ABOVE, BELOW = 9, 6
ZERO = 96  # the byte that stands for 0
AS_BYTES = np.array(1, np.float32), np.array(ZERO, np.uint8)  # the scale and zero point of every integer layer


@dataclass
class Layer:
    operator: str
    inputs: list[str]
    weights: list[Array]
    attributes: dict[str, Any]
    # Of each output channel in training, where batch normalisation has set them. So no faces are needed to calibrate.
    mean: Array = field(default_factory=lambda: np.zeros(0))
    deviation: Array = field(default_factory=lambda: np.zeros(0))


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
    return {YUNET.name: _yunet, SFACE.name: _sface, MINIFASNET.name: _minifasnet}[name](_layers(content))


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
            gain, shift = _gain_and_shift(Layer(node.op_type, inputs, weights, attributes))
            kernel, *bias = layer.weights
            layer.weights = [(kernel.T * gain).T, sum(bias) * gain + shift]
            layer.deviation, layer.mean = np.abs(weights[0]), weights[1]
        elif node.op_type != "Constant":
            layers[output] = Layer(node.op_type, inputs, weights, attributes)
    return layers


def _gain_and_shift(normalisation: Layer) -> tuple[Array, Array]:
    gain, shift, mean, variance = normalisation.weights
    gain = gain / np.sqrt(variance + normalisation.attributes["epsilon"])
    return gain, shift - mean * gain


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
    """The network is one chain: scaling, convolutions that each have a PRelu, and a dense layer.

    Each channel that passes along it is the published one divided by a factor, which the next layer's weights take in.
    """
    centring, scaling, *chain, normalisation, _dropout, _flatten, dense = layers.values()
    chain[0].weights[0] = chain[0].weights[0][:, ::-1]  # it was trained on RGB
    graph, factors, side = GraphBuilder(), scaling.weights[0], 112
    flow = graph.add("Sub", graph.planes(), *centring.weights)
    for place, (layer, activation) in enumerate(zip(chain[::2], chain[1::2], strict=True), 1):
        (kernel, bias), slopes = layer.weights, activation.weights[0].ravel()
        depthwise = kernel.shape[1] == 1
        kernel = kernel * factors.reshape((-1, 1, 1, 1) if depthwise else (-1, 1, 1))
        side //= layer.attributes["strides"][0]
        if place < FLOAT_LAYERS:
            flow, factors = _prelu(graph, graph.add("Conv", flow, kernel, bias, **layer.attributes), slopes)
            continue
        highest, lowest = layer.mean + ABOVE * layer.deviation, layer.mean - BELOW * layer.deviation
        factors = np.maximum(highest / (255 - ZERO), -lowest / ZERO)
        kernel, bias = (kernel.T / factors).T, bias / factors
        if place == FLOAT_LAYERS:
            planes = graph.add("Conv", flow, kernel, bias, **layer.attributes)
            flow = graph.add("QuantizeLinear", graph.add("Transpose", planes, perm=TO_PIXELS), *AS_BYTES)
        else:
            flow = _integer_convolution(graph, flow, kernel, bias, layer.attributes)
        flow = _integer_prelu(graph, flow, np.tile(slopes, (side, 1)))  # a whole row is multiplied faster than a pixel

    gain, shift = _gain_and_shift(normalisation)
    matrix = dense.weights[0].reshape(-1, len(gain), side * side)
    bias = dense.weights[1] + matrix.sum(axis=2) @ shift
    integers, steps = _integers((matrix.swapaxes(1, 2) * gain * factors).reshape(len(matrix), -1))
    inputs = graph.add("Flatten", flow), integers.T, AS_BYTES[0], steps, AS_BYTES[1], "", bias
    return graph.finish((112, 112), graph.add("MatMulIntegerToFloat", *inputs, domain=EXTENSIONS))


def _minifasnet(layers: dict[str, Layer]) -> bytes:
    """Its makers pruned it to odd numbers of channels, which empty ones fill up. The factors are as in `_sface`."""
    graph = GraphBuilder()
    built = {"input": (graph.planes(), np.ones(3, np.float32))}
    for name, layer in layers.items():
        flow, factors = built[layer.inputs[0]]
        if layer.operator == "Conv":
            kernel, bias = map(_filled, layer.weights)
            if depthwise := kernel.shape[1] == 1:
                layer.attributes["group"] = len(kernel)
            else:
                kernel = np.pad(kernel, [(0, 0), (0, len(factors) - kernel.shape[1]), (0, 0), (0, 0)])
            kernel = kernel * factors.reshape((-1, 1, 1, 1) if depthwise else (-1, 1, 1))
            built[name] = graph.add("Conv", flow, kernel, bias, **layer.attributes), np.ones_like(bias)
        elif layer.operator == "PRelu":
            built[name] = _prelu(graph, flow, _filled(layer.weights[0].ravel()))
        else:
            inputs = [built[each][0] for each in layer.inputs]
            built[name] = graph.add(layer.operator, *inputs, *layer.weights, **layer.attributes), factors
    return graph.finish((80, 80), built[name][0])


def _filled(weights: Array) -> Array:
    return np.pad(weights, [(0, -len(weights) % BLOCK)] + [(0, 0)] * (weights.ndim - 1))


def _prelu(graph: GraphBuilder, flow: str, slopes: Array) -> tuple[str, Array]:
    """A PRelu's output divided by a factor for each channel, and those factors.

    ONNX Runtime's own PRelu takes longer than all the convolutions. This is relu(x) + x*a/(1-a), with the product as a
    convolution, which keeps the runtime's blocked layout and takes in the sum.
    """
    linear = graph.add("Conv", flow, (slopes / (1 - slopes)).reshape(-1, 1, 1, 1), group=len(slopes))
    return graph.add("Add", linear, graph.add("Relu", flow)), 1 - slopes


def _integer_prelu(graph: GraphBuilder, flow: str, slopes: Array) -> str:
    """The greater of x and a*x, for slopes between -1 and 1."""
    coded = np.round(127 * slopes + 128).astype(np.uint8), np.array(1 / 127, np.float32), np.array(128, np.uint8)
    return graph.add("Max", flow, graph.add("QLinearMul", flow, *AS_BYTES, *coded, *AS_BYTES, domain=EXTENSIONS))


def _integer_convolution(graph: GraphBuilder, flow: str, kernel: Array, bias: Array, attributes: dict[str, Any]) -> str:
    """From bytes to bytes, with the channels last."""
    integers, steps = _integers(kernel)
    weights = integers, steps, np.zeros(len(steps), np.int8)
    inputs = flow, *AS_BYTES, *weights, *AS_BYTES, np.round(bias / steps).astype(np.int32)
    return graph.add("QLinearConv", *inputs, domain=EXTENSIONS, channels_last=1, **attributes)


def _integers(weights: Array) -> tuple[Array, Array]:
    """Weights as signed bytes, and the value of one step for each output.

    AVX2 adds the products of two neighbouring inputs in 16 bits. Their weights' sum is kept within a byte too, so that
    nothing overflows and every processor gives the same answer.
    """
    rows = weights.reshape(len(weights), -1)
    largest = np.abs(rows).max(axis=1)
    if weights.shape[1] > 1:
        largest = np.maximum(largest, np.abs(rows[:, ::2] + rows[:, 1::2]).max(axis=1))
    steps = largest / 127
    return np.round(weights.T / steps).T.astype(np.int8), steps
