"""The one decoder. It goes by content, and reads the given bytes only."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

import av
import numpy as np

from earmark.audio.channels import block_energy, speaking_channel
from earmark.audio.limits import MAX_BYTES, MAX_SECONDS, check_length, check_rate
from earmark.audio.samples import RATE, Audio, Samples, as_float, join, resampled_blocks
from earmark.errors import AudioError, LimitError, UsageError

# Only containers that hold their own audio: playlists and scripts would open other files.
_CONTAINERS = "wav,w64,flac,ogg,mp3,aac,mov,matroska,aiff,caf,au,amr,nistsphere,asf,avi,wv,ac3"
_OPEN_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}


Source = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO | Audio


def describe(source: Source) -> str:
    """How a message names a source."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "the recording"


def load_audio(
    source: Source,
    *,
    rate: int = RATE,
    channel: int | None = None,
    max_seconds: float = MAX_SECONDS,
) -> Audio:
    """Decode a source to mono at `rate`. `channel` counts from 1; by default it is found."""
    try:
        if isinstance(source, Audio):
            check_length(source.seconds, max_seconds)
            return source.resampled(rate)
        with _seekable(source) as file:
            start = file.tell()

            def blocks() -> Iterator[Samples]:
                file.seek(start)
                return resampled_blocks(_decode(file, max_seconds), rate)

            return Audio(_mono(blocks, rate, channel), rate)
    except AudioError as error:
        raise type(error)(f"{describe(source)}: {error}") from None
    except av.FFmpegError:
        raise AudioError(f"{describe(source)}: not audio in a known format, or damaged") from None
    except OSError as error:
        raise AudioError(f"{describe(source)}: {error.strerror or error}") from None


class _Nameless:
    """A file from its current position on, without the name that would sway FFmpeg's probe."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._start = file, file.tell()

    def read(self, size: int = -1, /) -> bytes:
        return self._file.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        try:
            target = offset + self._start if whence == os.SEEK_SET else offset
            return self._file.seek(target, whence) - self._start
        except (OSError, ValueError):
            return -1  # damaged headers point anywhere; FFmpeg expects a code, not an exception

    def tell(self) -> int:
        return self._file.tell() - self._start


@contextmanager
def _seekable(source: Source) -> Iterator[BinaryIO]:
    with ExitStack() as stack:
        file: BinaryIO
        if isinstance(source, str | os.PathLike):
            file = stack.enter_context(open(source, "rb"))
        elif isinstance(source, bytes | bytearray | memoryview):
            file = io.BytesIO(source)
        elif hasattr(source, "read") and isinstance(source.read(0), bytes):
            file = source  # type: ignore[assignment]
        else:
            raise UsageError(
                "audio must be a path, bytes, a binary file or Audio(samples, rate), "
                f"not {type(source).__name__}"
            )
        if not file.seekable():
            pipe, file = file, io.BytesIO()
            while file.tell() <= MAX_BYTES and (chunk := pipe.read(1 << 20)):
                file.write(chunk)
            file.seek(0)
        start = file.tell()
        size = file.seek(0, os.SEEK_END) - start
        file.seek(start)
        if size == 0:
            raise AudioError("the file is empty")
        if size > MAX_BYTES:
            raise LimitError(f"larger than the limit of {MAX_BYTES >> 30} GiB")
        yield file


def _decode(file: BinaryIO, max_seconds: float) -> Iterator[av.AudioFrame]:
    with av.open(_Nameless(file), "r", container_options=_OPEN_OPTIONS) as container:
        if not container.streams.audio:
            raise AudioError("the file has no sound track")
        seconds, rejected = 0.0, 0
        for packet in container.demux(container.streams.audio[0]):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                rejected += 1  # AMR's comfort noise, for one; the speech around it is intact
                continue
            for frame in frames:
                check_rate(frame.sample_rate)
                seconds += frame.samples / frame.sample_rate
                check_length(seconds, max_seconds)
                frame.pts = None
                yield frame
        if rejected and not seconds:
            raise AudioError("none of its audio can be decoded")


def _mono(blocks: Callable[[], Iterator[Samples]], rate: int, channel: int | None) -> Samples:
    """One channel at a time is held in memory, so a wrong first guess costs a second pass."""
    if channel is not None:
        return join(_plane(block, channel) for block in blocks())
    energies = []

    def first_channel() -> Iterator[Samples]:
        for block in blocks():
            if len(block) > 1:
                energies.append(block_energy(as_float(block), rate))
            yield block[0]

    samples = join(first_channel())
    if len({len(energy) for energy in energies}) > 1:
        raise AudioError("the number of channels changes midway")
    if not energies or (found := speaking_channel(np.hstack(energies))) == 0:
        return samples
    del samples
    return _mono(blocks, rate, found + 1)


def _plane(block: Samples, channel: int) -> Samples:
    if not 1 <= channel <= len(block):
        raise AudioError(f"there is no channel {channel}: it has {len(block)}, counted from 1")
    plane: Samples = block[channel - 1]
    return plane
