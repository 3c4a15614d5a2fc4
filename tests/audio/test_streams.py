import gc

import numpy as np
import pytest

from earmark import Audio, examples, load_audio
from earmark.audio.streams import FileStream, RawFormat, RawStream, Resampler
from earmark.errors import AudioError, EarmarkError, LimitError


@pytest.mark.parametrize(
    ("form", "data", "expected"),
    [
        ("mulaw:8000", b"\xff\x80\x00\xf0", [0, 32124, -32124, 120]),  # from G.711's tables
        ("ALaw:8000", b"\xd5\x55\xaa\x2a", [8, -8, 32256, -32256]),
        ("pcm:16000", b"\x01\x00\x00\x80", [1, -32768]),
        ("s16be:16000", b"\x00\x01\x80\x00", [1, -32768]),
        ("f32le:48000", np.float32([0.5, -1]).tobytes(), [16384, -32768]),
    ],
)
def test_raw_samples_may_come_a_byte_at_a_time(form, data, expected):
    stream, samples = RawStream(RawFormat.parse(form)), []
    for byte in data:
        stream.write(bytes([byte]))
        samples += (stream.read().samples * 32768).tolist()
    assert samples == expected


@pytest.mark.parametrize("form", ["mulaw", "mp3:8000", "pcm:0", "pcm:8k", "pcm:" + "9" * 5000, ""])
def test_a_raw_form_must_be_whole_and_known(form):
    with pytest.raises(EarmarkError, match=r"mulaw:8000|sample rate"):
        RawFormat.parse(form)


def test_a_growing_file_gives_the_samples_of_the_whole():
    data, stream, parts = (
        examples.probes("john")[0].read_bytes(),
        FileStream(max_bytes=10**6, max_seconds=60),
        [],
    )
    for at in range(0, len(data), 700):
        stream.write(data[at : at + 700])
        parts.append(stream.read().samples)
    parts.append(stream.read(last=True).samples)
    np.testing.assert_allclose(np.concatenate(parts), load_audio(data).samples, atol=1e-6)
    assert len(parts[-1]) < 16_000
    stream.write(b"not audio")
    with pytest.raises(AudioError):
        stream.read(last=True)
    with pytest.raises(LimitError):
        stream.write(bytes(10**6))


def test_resampling_leaves_nothing_for_the_garbage_collector():
    audio = Audio(np.ones(8000, np.float32), 8000)
    for resample in (lambda: audio.resampled(16_000), lambda: Resampler()(audio)):
        resample()
        gc.collect()
        resample()
        assert gc.collect() == 0
