"""From PyTorch to the shipped ONNX file."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from training.network import BINS

_HALVED_FROM = 10_000


def export(model: torch.nn.Module, path: Path) -> None:
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracer's notes on its own future
        torch.onnx.export(
            model,
            (torch.zeros(1, 200, BINS),),
            traced,
            dynamo=False,
            opset_version=17,
            input_names=["fbank"],
            output_names=["embedding"],
            dynamic_axes={"fbank": {0: "batch", 1: "frames"}, "embedding": {0: "batch"}},
        )
    exported = onnx.load_from_string(traced.getvalue())
    _halve_weights(exported.graph)
    onnx.save(exported, path)


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store large weights as float16. ONNX Runtime casts them back once, when it loads."""
    for tensor in graph.initializer:
        weights, name = numpy_helper.to_array(tensor), tensor.name
        if weights.size >= _HALVED_FROM:
            tensor.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), f"{name}.half"))
            cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
