import json
from contextlib import suppress

import numpy as np
import pytest
from safetensors.numpy import save

from earmark import examples
from earmark.decision.takes import packed_takes, unpacked_takes
from earmark.errors import FormatError
from earmark.packing import FORMAT_VERSION, pack, unpack
from earmark.presets import load_system
from earmark.speech import listen


@pytest.fixture(scope="module")
def packed():
    speech = listen(examples.probes("john")[0])
    return packed_takes([load_system("sphericity").enrol([speech])])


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
    assert packed_takes(unpacked_takes(packed)) == packed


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
    for length in range(0, len(packed), 61):
        with pytest.raises(FormatError):
            unpacked_takes(packed[:length])


def test_a_fuzzed_voiceprint_is_refused_or_finite(packed):
    random = np.random.default_rng(0)
    for _ in range(1500):
        damaged = bytearray(packed)
        damaged[random.integers(len(packed) // random.choice([1, 6]))] = random.integers(256)
        with suppress(FormatError):
            sides = [
                side for take in unpacked_takes(bytes(damaged)) for side in (take, *take.pieces)
            ]
            assert all(np.isfinite(a).all() for side in sides for a in side.arrays().values())
