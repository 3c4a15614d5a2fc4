"""CAM++ or a ResNet, rebuilt on bytes with the channels last. Layers are found by structure alone.

The first convolution, the context gates and all from the pooling on stay in float32.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto

from earmark.models.graph import Graph, Tensor
from earmark.models.int8.arithmetic import Scale, kernel
from earmark.models.network import Network
from earmark.models.split import Halves

# Each channel's scale is folded into the weights, so the operators see bare bytes.
_BARE = np.float32(1), np.uint8(0)
_BARE_SIGNED = np.float32(1), np.uint8(128)


class Bytes(NamedTuple):
    """A tensor of the new graph, as (1, frames, channels) or (1, bins, frames, channels)."""

    name: str
    scale: Scale


def quantise(source: Path, examples: Sequence[np.ndarray]) -> Halves:
    """`examples` are typical features, and set the scales. Another kind of network raises."""
    graph = Graph(source)
    joints = graph.pooled_tensors()
    kinds = graph.made_by("Conv", "Relu", "Mul", "Reshape")
    layers = kinds[: kinds.index(joints[-1]) + 1]
    scales = _measure(Network(source, graph.to_bytes(layers)), layers, examples)
    rewriter = _Rewriter(graph, scales)
    for joint in joints:
        rewriter.restore(joint)
    return graph.halves()


def _measure(
    network: Network, layers: Sequence[Tensor], examples: Sequence[np.ndarray]
) -> dict[Tensor, Scale]:
    peaks: dict[Tensor, np.ndarray] = {}
    means: dict[Tensor, np.ndarray] = {}
    planar = set()
    for features in examples:
        for layer, values in zip(layers, network.outputs(features), strict=True):
            if values.ndim >= 3:
                channels = values.reshape(values.shape[1], -1)
                peaks[layer] = np.maximum(peaks.get(layer, 0), np.abs(channels).max(axis=1))
                means[layer] = means.get(layer, 0) + channels.mean(axis=1) / len(examples)
            if values.ndim == 4:
                planar.add(layer)
    return {
        layer: Scale.fitted(peak, means[layer], planar=layer in planar, signed=layer.op != "Relu")
        for layer, peak in peaks.items()
    }


class _Rewriter:
    def __init__(self, graph: Graph, scales: dict[Tensor, Scale]) -> None:
        self._graph, self._add, self._scales = graph, graph.add, scales
        self._first = graph.made_by("Conv")[0]
        self._segments: tuple[str, str] | None = None
        self.rewritten = cache(self._rewrite)

    def restore(self, tensor: Tensor) -> None:
        """Make it from bytes, as float32 with its channels first."""
        name, scale = self.rewritten(tensor)
        is_planar = _is_planar(tensor)
        order = [0, 3, 1, 2] if is_planar else [0, 2, 1]
        values = self._add("Cast", self._add("Transpose", name, perm=order), to=TensorProto.FLOAT)
        step = scale.step[0] if is_planar else scale.step[:, None]
        self._add("Mul", values, step, replacing=tensor.name)

    def _rewrite(self, tensor: Tensor) -> Bytes:
        """A Relu needs no node: bytes with no sign stop at zero."""
        if tensor.op == "Concat":
            names, scales = zip(*map(self.rewritten, tensor.inputs), strict=True)
            return Bytes(self._add("Concat", *names, axis=2), Scale.joined(scales))
        layer, scale = tensor.source if tensor.op == "Relu" else tensor, self._scales[tensor]
        match layer.op:
            case "Conv" if layer is self._first:
                values = self._add("Transpose", tensor.name, perm=[0, 2, 3, 1])
                return Bytes(self._add("QuantizeLinear", values, *_shared(scale)), scale)
            case "Conv":
                return self._convolved(layer.source, *_weights(layer), scale, **layer.attributes)
            case "BatchNormalization":
                return self._normalised(layer, scale)
            case "Add":
                terms = [(name, *_shared(own)) for name, own in map(self.rewritten, layer.inputs)]
                return Bytes(self._add("QLinearAdd", *terms[0], *terms[1], *_shared(scale)), scale)
            case "Reshape":
                return self._flattened(self.rewritten(layer.source), scale.mean)
            case "Mul":
                return self._gated(*layer.inputs, scale=scale)
        raise ValueError(f"no 8-bit form of {layer.op}")

    def _convolved(
        self, tensor: Tensor, weights: np.ndarray, bias: np.ndarray, scale: Scale, **attributes: Any
    ) -> Bytes:
        source = self.rewritten(tensor)
        made = kernel(weights, bias, source.scale, scale)
        operands = source.name, *_BARE, made.weights, made.unit, np.int8(0), *_BARE, made.bias
        return Bytes(self._add("QLinearConv", *operands, channels_last=1, **attributes), scale)

    def _normalised(self, norm: Tensor, scale: Scale) -> Bytes:
        gain, shift, mean, variance = (each.array for each in norm.inputs[1:])
        gain = gain / np.sqrt(variance + norm.attributes["epsilon"])
        weights, bias = gain[:, None, None], shift - gain * mean
        return self._convolved(norm.source, weights, bias, scale, group=len(gain))

    def _flattened(self, planes: Bytes, mean: np.ndarray) -> Bytes:
        """Each bin of each channel becomes a channel."""
        frames = self._add("Transpose", planes.name, perm=[0, 2, 3, 1])
        step, zero = (np.full(len(mean), each) for each in _shared(planes.scale))
        return Bytes(self._add("Reshape", frames, np.array([0, 0, -1])), Scale(step, zero, mean))

    def _gated(self, convolution: Tensor, sigmoid: Tensor, *, scale: Scale) -> Bytes:
        """The gate is the same throughout a segment, so it is worked out once for each."""
        add = self._add
        local, hidden = self.rewritten(convolution), self.rewritten(convolution.source)
        outer, outer_bias = _weights(sigmoid.source)
        inner, inner_bias = _weights(sigmoid.source.source.source)
        self._segments = self._segments or self._segmented(hidden.name)
        averaging, segment_of_frame = self._segments

        gate = add("Gemm", averaging, _float_rows(self._graph, hidden.name))
        gate = add("Relu", add("Gemm", gate, (inner[..., 0] * hidden.scale.step).T, inner_bias))
        gate = add("Sigmoid", add("Gemm", gate, outer[..., 0].T, outer_bias))
        gate = add("Gather", add("Mul", gate, local.scale.step / scale.step), segment_of_frame)
        gated = add("Mul", add("DequantizeLinear", local.name, *_BARE_SIGNED), gate)
        return Bytes(add("QuantizeLinear", gated, *_BARE_SIGNED), scale)

    def _segmented(self, sequence: str) -> tuple[str, str]:
        """A matrix that gives each segment's mean plus the overall mean; each frame's segment."""
        add, zero, one = self._add, np.int64(0), np.int64(1)
        frames = add("Gather", add("Shape", sequence), one)
        (length,) = self._graph.made_by("AveragePool")[0].attributes["kernel_shape"]
        segment = add("Div", add("Range", zero, frames, one), np.int64(length))
        segments = add("Range", zero, add("Add", add("Gather", segment, -one), one), one)
        within = add("Equal", add("Flatten", segments), segment)
        own = add("LpNormalization", add("Cast", within, to=TensorProto.FLOAT), p=1)
        overall = add("Reciprocal", add("Cast", frames, to=TensorProto.FLOAT))
        return add("Add", own, overall), segment


def _float_rows(graph: Graph, sequence: str) -> str:
    """Bytes of (1, rows, columns) as a float32 matrix."""
    return graph.add("Cast", graph.add("Flatten", sequence, axis=2), to=TensorProto.FLOAT)


def _is_planar(tensor: Tensor) -> bool:
    """Whether it has an axis of bins, as the last convolution before it shows."""
    return _weights(tensor)[0].ndim == 4 if tensor.op == "Conv" else _is_planar(tensor.source)


def _weights(convolution: Tensor) -> tuple[np.ndarray, np.ndarray]:
    weights, *bias = (each.array for each in convolution.inputs[1:])
    return weights, bias[0] if bias else np.zeros(len(weights), np.float32)


def _shared(scale: Scale) -> tuple[np.generic, np.generic]:
    """The one step and zero of a planar layer."""
    return scale.step[0], scale.zero[0]
