"""The one decoder. It goes by content, and reads the given bytes only."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import BinaryIO

import av
import numpy as np

from earmark.audio.channels import block_energy, chosen_channel, speaking_channel
from earmark.audio.limits import (
    MAX_BYTES,
    MAX_SAMPLES,
    MAX_SECONDS,
    check_channels,
    check_length,
    check_rate,
)
from earmark.audio.samples import RATE, Audio, Samples, as_float, join, resampled_blocks
from earmark.errors import AudioError, LimitError, UsageError

# Only containers that hold their own audio: playlists and scripts would open other files.
_CONTAINERS = "wav,w64,flac,ogg,mp3,aac,mov,matroska,aiff,caf,au,amr,nistsphere,asf,avi,wv,ac3"
_OPEN_OPTIONS = {
    "format_whitelist": _CONTAINERS,
    "protocol_whitelist": "none",
    # Opening would otherwise decode pictures too, and search plain PCM for other codecs at length.
    "codec_whitelist": "none",
    "probesize": "32",
    "max_probe_packets": "1",
    "max_size": "8192",  # bytes in a packet of WAV
}
_SMALL_BYTES = 32 << 20
# Past this much sound, it pays to find out the whole length before decoding more.
_SURVEY_AFTER_SAMPLES = 2**23
_PADDING_S = 1  # more than a codec adds at the ends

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
    """Decode a recording to one channel.

    Args:
        source: A path, bytes, a binary file or an `Audio`. The format is known by its content.
        rate: The sample rate of the result.
        channel: A file's channel, counted from 1. By default, the one that holds the speech.
        max_seconds: The longest recording that is read.

    Returns:
        The samples, with their rate.

    Raises:
        AudioError: It cannot be read, or no channel is given and they hold different sounds.
        LimitError: It is too long or too large.

    Examples:
        >>> earmark.load_audio(examples.SILENCE, rate=8000).rate
        8000
    """
    try:
        if isinstance(source, Audio):
            check_length(source.seconds, max_seconds)
            return source.resampled(rate)
        with _seekable(source) as file:
            samples = _mono(
                lambda: resampled_blocks(_decode(file, max_seconds), rate), rate, channel
            )
            return Audio(samples, rate)
    except AudioError as error:
        raise type(error)(f"{describe(source)}: {error}") from None
    except av.FFmpegError:
        raise AudioError(f"{describe(source)}: not audio in a known format, or damaged") from None
    except OSError as error:
        raise AudioError(f"{describe(source)}: {error.strerror or error}") from None


@contextmanager
def _seekable(source: Source) -> Iterator[BinaryIO]:
    """A file whose first byte is the recording's."""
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
        # A small file is copied too: in memory, a seek to a damaged offset raises no error.
        if not file.seekable() or file.tell() or _size(file) <= _SMALL_BYTES:
            given, file = file, io.BytesIO()
            while file.tell() <= MAX_BYTES and (chunk := given.read(1 << 18)):
                file.write(chunk)
        size = _size(file)
        if size == 0:
            raise AudioError("the file is empty")
        if size > MAX_BYTES:
            raise LimitError(f"larger than the limit of {MAX_BYTES >> 30} GiB")
        yield file


def _size(file: BinaryIO) -> int:
    file.seek(0, os.SEEK_END)
    size = file.tell()
    file.seek(0)
    return size


def _packets(file: BinaryIO) -> Iterator["av.Packet[av.AudioStream]"]:
    file.seek(0)
    # No name, which would sway FFmpeg's guess at the format. And no methods written in Python:
    # PyAV swallows a Ctrl-C that lands in one, and takes it for the end of the file.
    nameless = SimpleNamespace(read=file.read, seek=file.seek, tell=file.tell)
    with av.open(
        nameless, "r", container_options=_OPEN_OPTIONS, metadata_errors="ignore"
    ) as opened:
        if not opened.streams.audio:
            raise AudioError("the file has no sound track")
        yield from opened.demux(opened.streams.audio[0])


def _decode(file: BinaryIO, max_seconds: float) -> Iterator[av.AudioFrame]:
    seconds, samples, rejected, surveyed = 0.0, 0, False, False
    for packet in _packets(file):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            rejected = True  # AMR's comfort noise, for one; the speech around it is intact
            continue
        for frame in frames:
            rate, channels = frame.rate, frame.layout.nb_channels
            check_rate(rate)
            check_channels(channels)
            limit = min(max_seconds, MAX_SAMPLES // (rate * channels))
            seconds += frame.samples / rate
            samples += frame.samples * channels
            check_length(seconds, limit)
            if samples > _SURVEY_AFTER_SAMPLES and not surveyed:
                _survey(file, limit)
                surveyed = True
            yield frame
    if rejected and not samples:
        raise AudioError("none of its audio can be decoded")


def _survey(file: BinaryIO, max_seconds: float) -> None:
    """Add up the packets' lengths, which is quick. A header's own figure is often wrong."""
    position, seconds = file.tell(), 0.0
    for packet in _packets(file):
        seconds += (packet.duration or 0) * float(packet.time_base or 0)
        check_length(seconds - _PADDING_S, max_seconds)
    file.seek(position)


def _mono(blocks: Callable[[], Iterator[Samples]], rate: int, channel: int | None) -> Samples:
    """One channel at a time is held in memory, so a wrong first guess costs a second pass."""
    if channel is not None:
        return join(chosen_channel(block, channel) for block in blocks())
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
