"""Static int8 quantisation of a model's heavy convolutions, chosen by shape and never by name."""

import logging
import math
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

# Smaller layers cost more to convert to and from int8 than they save, and lose the most by it.
_HEAVY_WEIGHTS = 9000


def quantise(source: Path, target: Path, inputs: Sequence[dict[str, np.ndarray]]) -> None:
    """`inputs` are typical of what the model will meet, and set the range of each layer."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnx
    from onnxruntime import quantization

    model = onnx.load(source)
    nodes = list(model.graph.node)
    shapes = {tensor.name: tensor.dims for tensor in model.graph.initializer}
    for index, node in enumerate(nodes):
        node.name = f"node{index}"
    # The first and the last convolution touch the features and the embedding directly.
    inner = [node for node in nodes if node.op_type == "Conv" and node.input[1] in shapes][1:-1]
    planar = [node for node in inner if len(shapes[node.input[1]]) == 4]
    heavy = [node for node in inner if math.prod(shapes[node.input[1]]) > _HEAVY_WEIGHTS]

    def after(earlier: list[onnx.NodeProto], kind: str) -> list[onnx.NodeProto]:
        outputs = {node.output[0] for node in earlier}
        return [node for node in nodes if node.op_type == kind and outputs & set(node.input)]

    chosen = planar + heavy + after(planar, "Add")
    feeds = iter(inputs)

    class Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(feeds, None)

    # Its advice goes to the root logger, which would otherwise set itself up to print it.
    muffler = logging.NullHandler()
    logging.root.addHandler(muffler)
    try:
        quantization.quantize_static(
            model,
            target,
            Reader(),
            quant_format=quantization.QuantFormat.QOperator,
            nodes_to_quantize=[node.name for node in chosen + after(chosen, "Relu")],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # full-range weights overflow on processors without VNNI
            extra_options={"CalibMovingAverage": True},
        )
    finally:
        logging.root.removeHandler(muffler)
