import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper


class SmallCampplus:
    """CAM++'s kinds of layer with random weights, under names that no exporter gives."""

    def __init__(self):
        self.rng, self.nodes, self.constants = np.random.default_rng(0), [], []

    def add(self, op, *inputs, **attributes):
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(op, names, [f"t{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value):
        value = np.asarray(value)
        value = value.astype(np.float32) if value.dtype.kind == "f" else value
        self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def conv(self, x, *shape, bias=True, gain=1, **attributes):
        weights = self.rng.normal(0, gain, shape) * np.sqrt(2 / np.prod(shape[1:]))
        biases = [self.rng.normal(size=shape[0]) / 4] if bias else []
        pads = [size // 2 for size in shape[2:]] * 2
        return self.add("Conv", x, weights, *biases, pads=pads, **attributes)

    def relu(self, x):
        return self.add("Relu", x)

    def normalised(self, x, channels):
        gain, shift, mean = self.rng.normal(size=(3, channels))
        variance = self.add("Identity", self.rng.uniform(1, 4, channels))
        return self.relu(
            self.add("BatchNormalization", x, gain, shift, mean, variance, epsilon=1e-5)
        )

    def planes(self, features):
        x = self.add("Unsqueeze", self.add("Transpose", features, perm=[0, 2, 1]), [1])
        x = self.relu(self.conv(x, 8, 1, 3, 3))
        branch = self.conv(self.relu(self.conv(x, 8, 8, 3, 3, strides=[2, 1])), 8, 8, 3, 3)
        x = self.relu(self.add("Add", branch, self.conv(x, 8, 8, 1, 1, strides=[2, 1])))
        return self.add("Reshape", x, [1, 8 * 40, -1])

    def dense_layer(self, x, channels):
        hidden = self.relu(self.conv(self.normalised(x, channels), 16, channels, 1))
        segments = self.add("AveragePool", hidden, kernel_shape=[20], strides=[20], ceil_mode=1)
        frames = self.add("Gather", self.add("Shape", hidden), [2])
        repeated = self.add("Expand", self.add("Unsqueeze", segments, [3]), [1, 1, 1, 20])
        spread = self.add("Slice", self.add("Reshape", repeated, [1, 16, -1]), [0], frames, [2])
        context = self.add("Add", self.add("ReduceMean", hidden, axes=[2]), spread)
        gate = self.add("Sigmoid", self.conv(self.relu(self.conv(context, 8, 16, 1)), 16, 8, 1))
        gated = self.add("Mul", self.conv(hidden, 16, 16, 3, bias=False, gain=6), gate)
        return self.add("Concat", x, gated, axis=1)

    def model(self):
        x = self.relu(self.conv(self.planes("fbank"), 16, 8 * 40, 5, strides=[2]))
        x = self.dense_layer(self.dense_layer(x, 16), 32)
        x = self.dense_layer(self.conv(self.normalised(x, 48), 16, 48, 1, bias=False), 16)
        x = self.relu(self.conv(self.normalised(x, 32), 32, 32, 1))
        output = self.conv(self.add("ReduceMean", x, axes=[2]), 24, 32, 1)
        graph = helper.make_graph(
            self.nodes,
            "small",
            [helper.make_tensor_value_info("fbank", TensorProto.FLOAT, [1, "frames", 80])],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, 24, 1])],
            self.constants,
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)


@pytest.fixture(scope="session")
def small_campplus(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "small.onnx"
    onnx.save(SmallCampplus().model(), path)
    return path


@pytest.fixture(scope="session")
def features():
    """Noise whose loudness and colour change every 0.4 s, so that segments differ."""

    def features(frames, seed=0):
        rng = np.random.default_rng(seed)
        spells = rng.normal(size=(8, 80)) * rng.uniform(0, 3, (8, 1))
        drift = np.resize(spells.repeat(40, axis=0), (frames, 80))
        return (drift + rng.normal(size=(frames, 80))).astype(np.float32)

    return features
