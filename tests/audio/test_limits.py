import io
import subprocess
import sys

import av
import numpy as np
import pytest

from earmark.audio import RATE, Audio, decode, load_audio
from earmark.errors import LimitError

UNDER_A_CAP = """
import resource, sys
from earmark.audio import load_audio
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (200 << 20),) * 2)
load_audio(sys.argv[1])
"""


def silence(seconds, rate, layout):
    """FLAC in Matroska, made quickly by repeating one packet."""
    file, size = io.BytesIO(), 65_535
    with av.open(file, "w", "matroska") as output:
        stream = output.add_stream("flac", rate, {"frame_size": str(size)}, layout=layout)
        zeros = np.zeros((1, size * stream.layout.nb_channels), np.int16)
        frame = av.AudioFrame.from_ndarray(zeros, "s16", layout)
        frame.rate = rate
        content = bytes((stream.encode(frame) + stream.encode(None))[0])
        for start in range(0, seconds * rate, size):
            packet = av.Packet(content)
            packet.stream, packet.time_base = stream, stream.codec_context.time_base
            packet.pts, packet.dts, packet.duration = start, start, size
            output.mux(packet)
    return file.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize(
    ("seconds", "rate", "layout", "limit"),
    [(36_000, 8_000, "mono", 7200), (1000, 384_000, "7.1", 699)],
)
def test_a_small_file_that_decodes_to_hours(tmp_path, seconds, rate, layout, limit):
    path = tmp_path / "small.mka"
    path.write_bytes(silence(seconds, rate, layout))
    assert path.stat().st_size < 500_000
    run = subprocess.run([sys.executable, "-c", UNDER_A_CAP, path], capture_output=True, text=True)
    assert run.stderr.endswith(f"small.mka: longer than the limit of {limit} s\n")


@pytest.mark.parametrize("form", [("wav", "pcm_s16le"), ("ogg", "libopus"), ("mp4", "aac")])
def test_finding_the_length_midway_changes_no_sample(encode, speech, monkeypatch, form):
    encoded = encode(speech[0], *form, repeat=3)
    plain = load_audio(encoded).samples
    monkeypatch.setattr(decode, "_SURVEY_AFTER_SAMPLES", 1000)
    np.testing.assert_array_equal(load_audio(encoded, max_seconds=9.1).samples, plain)


def test_a_callers_own_limit(encode, speech):
    for source in (encode(speech[0]), Audio(speech[0], RATE)):
        with pytest.raises(LimitError, match="limit of 2 s"):
            load_audio(source, max_seconds=2)


def test_channels_rate_and_size(encode, monkeypatch):
    with pytest.raises(LimitError, match="16 channels"):
        load_audio(encode(np.zeros((16, 100))))
    with pytest.raises(LimitError, match="sample rate"):
        load_audio(encode(np.zeros(100), rate=100))
    monkeypatch.setattr(decode, "MAX_BYTES", 100)
    with pytest.raises(LimitError, match="larger than"):
        load_audio(encode(np.zeros(100)))
