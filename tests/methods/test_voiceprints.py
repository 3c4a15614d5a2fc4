import json
from contextlib import suppress

import numpy as np
import pytest
from safetensors.numpy import save

from earmark import examples
from earmark.decision.side import Side
from earmark.errors import FormatError
from earmark.packing import FORMAT_VERSION, pack, unpack
from earmark.presets import load_system
from earmark.system import listen


@pytest.fixture(scope="module")
def packed():
    speech = listen(examples.probes("john")[0])
    return load_system("sphericity").reference([speech]).to_bytes()


def opened(content):
    with unpack("thing", content) as parts:
        return parts


def test_a_round_trip_keeps_types_shapes_and_text():
    arrays = {"turned": np.arange(6.0).reshape(2, 3).T, "one": np.array(2, np.float32)}
    header, again = opened(pack("thing", {"name": "Zoë 声"}, arrays))
    assert header["name"] == "Zoë 声"
    for name, array in arrays.items():
        np.testing.assert_array_equal(again[name], array, strict=True)


def test_a_voiceprint_round_trips(packed):
    assert Side.from_bytes(packed).to_bytes() == packed


def test_another_kind_a_newer_version_and_nan():
    with pytest.raises(FormatError, match="not a thing"):
        opened(pack("other", {}, {}))
    with pytest.raises(FormatError, match="newer Earmark"):
        opened(pack("thing", {"version": FORMAT_VERSION + 1}, {}))
    with pytest.raises(FormatError, match="damaged"):
        opened(pack("thing", {}, {"a": np.array([np.nan])}))


@pytest.mark.parametrize(
    "header", ["", "[]", "7", "[" * 10**5, json.dumps({"kind": "thing", "version": "1"})], ids=len
)
def test_a_misshapen_header(header):
    with pytest.raises(FormatError, match="damaged"):
        opened(save({"header": np.frombuffer(header.encode(), np.uint8)}))


def test_a_voiceprint_cut_short(packed):
    for length in range(0, len(packed), 13):
        with pytest.raises(FormatError):
            Side.from_bytes(packed[:length])


def test_a_fuzzed_voiceprint_is_refused_or_finite(packed):
    random = np.random.default_rng(0)
    for _ in range(1500):
        damaged = bytearray(packed)
        damaged[random.integers(len(packed) // random.choice([1, 6]))] = random.integers(256)
        with suppress(FormatError):
            side = Side.from_bytes(bytes(damaged))
            assert all(np.isfinite(array).all() for array in side.template.values())
