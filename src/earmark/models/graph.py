"""An ONNX graph, read by its structure and rewritten node by node."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from earmark.models.split import Halves

_RUNTIME_DOMAIN = "com.microsoft"  # its QLinear operators take the channels last

Operand = str | np.ndarray | np.generic


@dataclass(frozen=True, eq=False)
class Tensor:
    """A value in the original graph, with the operation that makes it."""

    name: str
    op: str
    inputs: Sequence["Tensor"] = field(default=(), repr=False)
    attributes: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def source(self) -> "Tensor":
        return self.inputs[0]

    @property
    def array(self) -> np.ndarray:
        """The value of a constant."""
        if self.op == "Identity":  # exporters share equal weights this way
            return self.source.array
        if self.op == "Cast":  # from float16, to keep the file small
            return self.source.array.astype(np.float32)
        return numpy_helper.to_array(self.attributes["value"])


class Graph:
    """New nodes join the original's, and whatever is no longer needed is left out at the end."""

    def __init__(self, path: Path) -> None:
        self._model = onnx.load(path)
        graph = self._model.graph
        for node in graph.node:
            if node.op_type == "AveragePool":
                _average_real_frames(node)
        self._nodes = {node.output[0]: node for node in graph.node}
        self._constants = {each.name: each for each in graph.initializer}
        found = {each.name: Tensor(each.name, "Input") for each in graph.input}
        for name, value in self._constants.items():
            found[name] = Tensor(name, "Constant", (), {"value": value})
        for name, node in self._nodes.items():
            inputs = [found[each] for each in node.input if each]
            attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            found[name] = Tensor(name, node.op_type, inputs, attributes)
        self._tensors = list(found.values())
        output = found[graph.output[-1].name]
        # Some exports of CAM++ end in a Relu, which throws away half of what tells voices apart.
        self.embedding = output.source if output.op == "Relu" else output

    def made_by(self, *ops: str) -> list[Tensor]:
        """The original's tensors of these operations, earliest first."""
        return [tensor for tensor in self._tensors if tensor.op in ops]

    def add(self, op: str, *inputs: Operand, replacing: str = "", **attributes: Any) -> str:
        """The name of the new node's output. Inputs are names, or the values of constants."""
        output = replacing or f"earmark.node{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        domain = _RUNTIME_DOMAIN if op.startswith("QLinear") else ""
        self._nodes[output] = helper.make_node(op, names, [output], domain=domain, **attributes)
        return output

    def pooled_tensors(self) -> list[Tensor]:
        """The trunk's outputs: the last Relu on each way to the embedding."""
        reached, waiting = set(), [self.embedding]
        while waiting:
            if (tensor := waiting.pop()) not in reached:
                reached.add(tensor)
                waiting += [] if tensor.op == "Relu" else tensor.inputs
        return [tensor for tensor in self.made_by("Relu") if tensor in reached]

    def halves(self) -> Halves:
        joints = self.pooled_tensors()
        return Halves(self.to_bytes(joints), self.to_bytes([self.embedding], joints))

    def to_bytes(self, outputs: Sequence[Tensor], inputs: Sequence[Tensor] = ()) -> bytes:
        """From the original's inputs, unless others are given."""
        given = [
            helper.make_tensor_value_info(each.name, TensorProto.FLOAT, None) for each in inputs
        ]
        needed, waiting = set(), [tensor.name for tensor in outputs]
        while waiting:
            if (name := waiting.pop()) not in needed and all(name != each.name for each in inputs):
                needed.add(name)
                waiting += self._nodes[name].input if name in self._nodes else []
        graph = helper.make_graph(
            [node for name, node in self._nodes.items() if name in needed],
            "rewritten",
            given or self._model.graph.input,
            [helper.make_empty_tensor_value_info(tensor.name) for tensor in outputs],
            [value for name, value in self._constants.items() if name in needed],
        )
        opsets = [*self._model.opset_import, helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=self._model.ir_version)
        return bytes(model.SerializeToString())

    def _constant(self, value: np.ndarray | np.generic) -> str:
        name = f"earmark.constant{len(self._constants)}"
        self._constants[name] = numpy_helper.from_array(np.asarray(value), name)
        return name


def _average_real_frames(pool: onnx.NodeProto) -> None:
    """With `count_include_pad`, ONNX Runtime before 1.29 divides a last, partial window by the
    whole kernel. Where nothing is padded, the attribute has no other effect."""
    attributes = {each.name: each for each in pool.attribute}
    padded = "pads" in attributes and any(attributes["pads"].ints)
    padded |= "auto_pad" in attributes and attributes["auto_pad"].s.startswith(b"SAME")
    if "count_include_pad" in attributes and not padded:
        attributes["count_include_pad"].i = 0
