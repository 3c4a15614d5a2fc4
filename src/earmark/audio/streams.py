"""Sound that arrives a little at a time: raw samples, or a file that is still being written."""

import weakref
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import av
import numpy as np

from earmark.audio.decode import load_audio
from earmark.audio.limits import check_rate
from earmark.audio.samples import RATE, Audio, Samples, join, release
from earmark.errors import AudioError, LimitError, UsageError

# Mono. G.711's two laws are known by their FFmpeg codecs, and the rest by their NumPy types.
_COMPANDED = {"mulaw": "pcm_mulaw", "alaw": "pcm_alaw"}
_LINEAR = {"pcm": "<i2", "s16le": "<i2", "s16be": ">i2", "f32le": "<f4"}
# A growing file is decoded from its start, so it must have grown by this much first.
_LEAST_GROWTH, _LEAST_BYTES = 1.05, 1500
_UNSETTLED_SAMPLES = RATE // 10  # at the end of a part of a file, which more bytes may change


@dataclass(frozen=True)
class RawFormat:
    encoding: str
    rate: int

    @classmethod
    def parse(cls, text: str) -> "RawFormat":
        """From a text such as `mulaw:8000`."""
        encoding, _, rate = text.strip().lower().partition(":")
        if encoding not in _COMPANDED | _LINEAR or not (rate.isdecimal() and len(rate) < 10):
            known = ", ".join(_COMPANDED | _LINEAR)
            raise UsageError(f"raw audio is ENCODING:RATE, such as mulaw:8000, in one of {known}")
        check_rate(int(rate))
        return cls(encoding, int(rate))

    @property
    def sample_bytes(self) -> int:
        return 1 if self.encoding in _COMPANDED else np.dtype(_LINEAR[self.encoding]).itemsize

    def decode(self, data: bytes) -> Audio:
        """Any part of a sample at the end is left out."""
        if self.encoding in _COMPANDED:
            return Audio(_expansion(self.encoding)[np.frombuffer(data, np.uint8)], self.rate)
        count = len(data) // self.sample_bytes
        return Audio(np.frombuffer(data, _LINEAR[self.encoding], count), self.rate)


class ByteStream(Protocol):
    def write(self, data: bytes) -> None: ...

    def holds(self, seconds: float) -> bool:
        """Whether a read is likely to give so much. Both of these are quick."""

    def read(self, *, last: bool = False) -> Audio:
        """The sound since the read before. After the `last`, the next recording begins."""


class RawStream:
    def __init__(self, form: RawFormat) -> None:
        self._form, self._data = form, bytearray()

    def write(self, data: bytes) -> None:
        self._data += data

    def holds(self, seconds: float) -> bool:
        return len(self._data) >= seconds * self._form.rate * self._form.sample_bytes

    def read(self, *, last: bool = False) -> Audio:
        audio = self._form.decode(bytes(self._data))
        del self._data[: None if last else len(audio.samples) * self._form.sample_bytes]
        return audio


class FileStream:
    """Such as the WebM, Ogg or MP4 that a browser records."""

    def __init__(self, *, max_bytes: int, max_seconds: float) -> None:
        self._max_bytes, self._max_seconds = max_bytes, max_seconds
        self._data, self._read_bytes, self._read_samples = bytearray(), 0, 0

    def write(self, data: bytes) -> None:
        if len(self._data) + len(data) > self._max_bytes:
            raise LimitError(f"larger than the limit of {self._max_bytes / 2**20:g} MiB")
        self._data += data

    def holds(self, seconds: float) -> bool:
        return len(self._data) >= self._read_bytes * _LEAST_GROWTH + _LEAST_BYTES

    def read(self, *, last: bool = False) -> Audio:
        samples = np.zeros(0, np.float32)
        try:
            samples = load_audio(self._data, max_seconds=self._max_seconds).samples
        except AudioError as error:
            if isinstance(error, LimitError) or (last and self._data):  # else it may yet be whole
                raise
        new = samples[self._read_samples : None if last else -_UNSETTLED_SAMPLES]
        self._read_bytes, self._read_samples = len(self._data), self._read_samples + len(new)
        if last:
            self._data, self._read_bytes, self._read_samples = bytearray(), 0, 0
        return Audio(new, RATE)


class Resampler:
    """Chunks to 16 kHz, with no seam between them."""

    def __init__(self) -> None:
        self._rate, self._resampler = RATE, av.AudioResampler()

    def __call__(self, chunk: Audio) -> Samples:
        if chunk.rate == RATE or not len(chunk.samples):
            return chunk.samples
        if chunk.rate != self._rate:
            self._rate = chunk.rate
            self._resampler = av.AudioResampler(format="fltp", rate=RATE, threads=1)
            weakref.finalize(self, release, self._resampler)
        samples = np.ascontiguousarray(chunk.samples[None])
        frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="mono")
        frame.sample_rate = chunk.rate
        return join(each.to_ndarray()[0] for each in self._resampler.resample(frame))


@cache
def _expansion(law: str) -> np.ndarray:
    """The sample for each byte."""
    codec = av.CodecContext.create(_COMPANDED[law], "r")
    assert isinstance(codec, av.AudioCodecContext)
    codec.layout, codec.sample_rate = "mono", 8000
    (frame,) = codec.decode(av.Packet(bytes(range(256))))
    return np.array(frame.to_ndarray()[0])
