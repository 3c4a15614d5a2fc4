import io

import av
import numpy as np
import pytest

from earmark import examples
from earmark.audio import RATE, load_audio


@pytest.fixture(scope="session")
def speech():
    """Three seconds of one voice, and of another."""
    clips = (examples.probes(voice)[0] for voice in examples.VOICES[:2])
    return [0.5 * load_audio(clip).samples[: 3 * RATE] for clip in clips]


@pytest.fixture(scope="session")
def encode():
    def encode(samples, container="wav", codec="pcm_s16le", *, rate=RATE, repeat=1, **options):
        """`samples` is (samples,) or (channels, samples)."""
        planes = np.atleast_2d(samples).astype(np.float32)
        layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1", 16: "hexadecagonal"}[len(planes)]
        frame = av.AudioFrame.from_ndarray(planes.T.reshape(1, -1).copy(), "flt", layout)
        frame.rate = rate
        file = io.BytesIO()
        with av.open(file, "w", container, container_options=options) as output:
            output.metadata["title"] = "TITLE"
            stream = output.add_stream(codec, rate, layout=layout)
            for _ in range(repeat):
                output.mux(stream.encode(frame))
            output.mux(stream.encode(None))
        return file.getvalue()

    return encode
