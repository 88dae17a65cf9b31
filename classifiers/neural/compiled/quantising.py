"""Turning a graph's dense layers to 8-bit integers.

The ranges are measured once, on a fixed sample, so a document's result never depends on its batch. Each
channel's range moves into the weights, as in SmoothQuant, so that outliers do not coarsen the others.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import openvino
from openvino import opset13 as ops

from classifiers.data import Floats
from classifiers.neural.tokens import Inputs

_FEWEST_WEIGHTS = 100_000  # A smaller layer saves little time.
_LARGEST_BYTE = 255
_LARGEST_WEIGHT = 63  # Without VNNI, a processor adds two products in 16 bits, which 127 would overflow.
_HEADROOM = 1.3  # Other text goes beyond the sample's range,
_TYPICAL_HEADROOM = 3  # most of all in the channels that were quiet on it.
_TINY = 1e-12


def quantised(exact: openvino.Model, sample: Sequence[Inputs]) -> openvino.Model:
    graph = exact.clone()
    readers = defaultdict(list)
    for node in graph.get_ordered_ops():
        if _is_large_hidden_layer(node):
            readers[node.input_value(0)].append(node)
    for layers, seen in zip(readers.values(), _observe(graph, list(readers), sample), strict=True):
        if len(seen) > len(sample):  # One vector for each document is too few to show a range.
            _quantise(layers, seen)
    graph.validate_nodes_and_infer_types()
    return graph


def _is_large_hidden_layer(node: openvino.Node) -> bool:
    if node.get_type_name() != "MatMul" or not node.get_attributes()["transpose_b"]:
        return False
    weights = node.input_value(1).get_node()
    if weights.get_type_name() != "Constant" or len(weights.shape) != 2:
        return False
    narrow, wide = sorted(weights.shape)
    # A hidden layer's widths are multiples of each other. One with a row for each label stays exact.
    return bool(narrow * wide >= _FEWEST_WEIGHTS and wide % narrow == 0)


def _observe(
    graph: openvino.Model, activations: list[openvino.Output], sample: Sequence[Inputs]
) -> list[Floats]:
    """Return the values that each activation takes on the sample, tokens by channels."""
    probe = openvino.Model(activations, graph.get_parameters())
    options = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
    run = openvino.compile_model(probe, "CPU", options)
    by_input = [run(list(inputs.values())).to_tuple() for inputs in sample]
    return [
        np.concatenate([values.reshape(-1, values.shape[-1]) for values in activation])
        for activation in zip(*by_input, strict=True)
    ]


def _quantise(layers: list[openvino.Node], seen: Floats) -> None:
    """Replace the layers that read one activation, given the values that it took on the sample."""
    lowest, mean = seen.min(axis=0), seen.mean(axis=0)
    span = (seen.max(axis=0) - lowest).clip(_TINY)
    covered = (span * _HEADROOM).clip(_TYPICAL_HEADROOM * np.median(span))
    steps = covered / _LARGEST_BYTE
    # Each side of the mean gets its share of the spare range: GELU's outputs reach far only upwards.
    start = lowest - (covered - span) * (mean - lowest) / span
    zero = np.round(-start / steps)
    scaled = ops.add(ops.multiply(layers[0].input_value(0), 1 / steps), zero)
    limits = np.float32(0), np.float32(_LARGEST_BYTE)
    as_bytes = ops.fake_quantize(scaled, *limits, *limits, levels=_LARGEST_BYTE + 1)
    for layer in layers:
        weights = layer.input_value(1).get_node().get_data()
        per_step = weights * steps
        scales = np.abs(per_step).max(axis=1, keepdims=True).clip(_TINY) / _LARGEST_WEIGHT
        integers = np.round(per_step / scales)
        stored = ops.multiply(ops.convert(ops.constant(integers.astype(np.int8)), "f32"), scales)
        product = ops.matmul(as_bytes, stored, transpose_a=False, transpose_b=True)
        # This takes the zero point back out, and makes the rounded layer exact for the mean input.
        bias = weights @ mean - (integers * scales) @ (mean / steps + zero)
        layer.output(0).replace(ops.add(product, bias).output(0))
