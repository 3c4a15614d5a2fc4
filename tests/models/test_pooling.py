"""ONNX Runtime before 1.29 gets CAM++'s pooling wrong. `make lowest` runs these on one such."""

import numpy as np
import onnx
import pytest

from earmark.models import runtime
from earmark.models.graph import Graph
from earmark.models.int8.quantise import quantise
from earmark.models.network import Network
from earmark.models.split import SplitNetwork


@pytest.fixture
def export(small_campplus, tmp_path):
    """The same model, with its pooling as PyTorch writes it."""

    def export(**attributes):
        model = onnx.load(small_campplus)
        for node in model.graph.node:
            if node.op_type == "AveragePool":
                for name, value in {"count_include_pad": 1, **attributes}.items():
                    node.attribute.append(onnx.helper.make_attribute(name, value))
        onnx.save(model, tmp_path / "export.onnx")
        return tmp_path / "export.onnx"

    return export


@pytest.mark.parametrize("frames", [41, 80, 263])
def test_a_partial_segment_is_averaged_over_its_own_frames(
    export, small_campplus, features, tmp_path, monkeypatch, frames
):
    right = Network(small_campplus)
    np.savetxt(tmp_path / "campplus-output.txt", right.embed(runtime.fixed_input(80)))
    monkeypatch.setattr(runtime, "DATA", tmp_path)
    runtime._load.cache_clear()
    model = runtime.open_model("campplus", export(pads=[0, 0]))
    assert model.weights_id == "campplus"
    given = features(frames)
    np.testing.assert_allclose(model.embed(given), right.embed(given), atol=1e-4)


def test_int8_is_measured_on_the_right_averages(export, small_campplus, features):
    given = features(250)
    forms = [SplitNetwork(file, quantise(file, [given])) for file in (small_campplus, export())]
    np.testing.assert_array_equal(*(form.embed(given) for form in forms))


@pytest.mark.parametrize(
    ("attributes", "counted"),
    [({}, 0), ({"pads": [0, 0]}, 0), ({"pads": [1, 1]}, 1), ({"auto_pad": "SAME_UPPER"}, 1)],
)
def test_only_real_padding_is_counted(export, attributes, counted):
    pools = Graph(export(**attributes)).made_by("AveragePool")
    assert {pool.attributes["count_include_pad"] for pool in pools} == {counted}
