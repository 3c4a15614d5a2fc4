"""Samples that travel with their rate."""

import gc
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby

import av
import av.filter
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from earmark.audio.channels import block_energy, chosen_channel, speaking_channel
from earmark.audio.limits import check_channels, check_rate
from earmark.errors import AudioError

Samples = NDArray[np.float32]

RATE = 16_000
# Floats may be on the scale of 32-bit integers; anything larger is not sound.
_MAX_AMPLITUDE = 2.0**31
_BLOCK_SAMPLES = 2**16


@dataclass(frozen=True, eq=False, init=False)
class Audio:
    """One channel of float32 samples, with their rate.

    Args:
        samples: Floats, or integers, which are scaled by their type's range. With two dimensions,
            the shorter one is the channels.
        rate: Samples a second.
        channel: The channel to keep, counted from 1. By default, the one that holds the speech.

    Raises:
        AudioError: A sample is not a finite number, the rate is out of range, there is no such
            channel, or none is given and the channels hold different sounds.

    Examples:
        >>> earmark.Audio([[0.0, 0.5]] * 8000, 8000, channel=2).seconds
        1.0
    """

    samples: Samples
    rate: int

    def __init__(self, samples: ArrayLike, rate: int, *, channel: int | None = None) -> None:
        check_rate(rate)
        scaled = as_float(np.asarray(samples))
        if scaled.ndim == 2 and scaled.size:
            planes = scaled if scaled.shape[0] < scaled.shape[1] else scaled.T
            check_channels(len(planes))
            if channel is None:
                channel = 1 + speaking_channel(block_energy(planes, int(rate)))
            scaled = chosen_channel(planes, channel)
        elif channel is not None and scaled.size:
            scaled = chosen_channel(scaled[None], channel)
        object.__setattr__(self, "samples", scaled.ravel())
        object.__setattr__(self, "rate", int(rate))

    @property
    def seconds(self) -> float:
        """Its length."""
        return len(self.samples) / self.rate

    def cut(self, start_s: float, end_s: float) -> "Audio":
        """The part between two times, in seconds from its start."""
        return Audio(self.samples[round(start_s * self.rate) : round(end_s * self.rate)], self.rate)

    def resampled(self, rate: int) -> "Audio":
        """The same sound at another sample rate."""
        if rate == self.rate:
            return self
        return Audio(join(plane for (plane,) in resampled_blocks(self._frames(), rate)), rate)

    def _frames(self) -> Iterator[av.AudioFrame]:
        for start in range(0, len(self.samples), _BLOCK_SAMPLES):
            block = self.samples[None, start : start + _BLOCK_SAMPLES]
            frame = av.AudioFrame.from_ndarray(block, format="fltp", layout="mono")
            frame.sample_rate = self.rate
            yield frame


def resampled_blocks(frames: Iterable[av.AudioFrame], rate: int) -> Iterator[Samples]:
    """Resample to (channels, samples) blocks, large enough to keep Python out of the cost."""
    for form, run in groupby(frames, lambda each: (each.rate, each.format.name, each.layout.name)):
        if form[:2] == (rate, "s16"):  # setting up a resampler would cost far more than scaling
            yield from (_channels(block, np.int16) * np.float32(2**-15) for block in _gathered(run))
            continue
        # Packed, because PyAV miscounts the planes of a frame with eight channels.
        resampler = av.AudioResampler(format="flt", rate=rate, threads=1)
        try:
            for gathered in chain(_gathered(run), [None]):
                yield from (_channels(block, np.float32) for block in resampler.resample(gathered))
        finally:
            release(resampler)


def release(resampler: av.AudioResampler) -> None:
    """Free one that is done with. PyAV's graph is a cycle of few objects that hold a megabyte, so
    the garbage collector would let hundreds of them pile up in a busy process."""
    graphs = [each for each in gc.get_referents(resampler) if isinstance(each, av.filter.Graph)]
    for part in gc.get_referents(*graphs):
        if isinstance(part, dict | list):
            part.clear()


def _channels(packed: av.AudioFrame, dtype: DTypeLike) -> np.ndarray:
    count, plane = packed.layout.nb_channels, memoryview(packed.planes[0])
    return np.frombuffer(plane, dtype, packed.samples * count).reshape(-1, count).T


def _gathered(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """A call to the resampler costs as much as decoding a frame, so it gets many at once."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= _BLOCK_SAMPLES:
            yield from queue.read_many(_BLOCK_SAMPLES)
    yield from queue.read_many(_BLOCK_SAMPLES, partial=True)


def join(pieces: Iterable[Samples]) -> Samples:
    # A bytearray grows in place, where concatenating would hold the recording twice.
    buffer = bytearray()
    for piece in pieces:
        buffer += np.ascontiguousarray(piece).data
    return np.frombuffer(buffer, np.float32)


def as_float(samples: np.ndarray) -> Samples:
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "fiu":
        raise AudioError("samples must be numbers in one dimension, or two with channels")
    if samples.dtype.kind != "f":
        # Python's own integers arrive as int64, a width that no recorder uses.
        half = 2.0 ** (15 if samples.itemsize == 8 else 8 * samples.itemsize - 1)
        centre = half if samples.dtype.kind == "u" else 0.0
        samples = (samples.astype(np.float32) - centre) / half
    if (
        samples.size
        and not -_MAX_AMPLITUDE <= float(samples.min()) <= float(samples.max()) <= _MAX_AMPLITUDE
    ):
        raise AudioError("some samples are NaN, infinite or far out of range")
    return samples.astype(np.float32, copy=False)
