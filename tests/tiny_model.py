"""A speaker model small enough to make in a test."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def tiny_model(*, seed=0, bins=80, dims=192, gain=1.0):
    """The bytes of an ONNX file: the mean over time of a random layer's outputs."""
    weights = gain * np.random.default_rng(seed).normal(size=(bins, dims))
    graph = helper.make_graph(
        [
            helper.make_node("MatMul", ["fbank", "weights"], ["mixed"]),
            helper.make_node("Relu", ["mixed"], ["active"]),
            helper.make_node("ReduceMean", ["active"], ["embedding"], axes=[1], keepdims=0),
        ],
        "tiny",
        [helper.make_tensor_value_info("fbank", TensorProto.FLOAT, ["batch", "frames", bins])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["batch", dims])],
        [numpy_helper.from_array(weights.astype(np.float32), "weights")],
    )
    model = helper.make_model(
        graph, opset_imports=[onnx.OperatorSetIdProto(version=13)], ir_version=8
    )
    return model.SerializeToString()
