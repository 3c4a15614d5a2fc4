"""`verify` on several recordings, or on a live stream."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from io import BufferedIOBase
from typing import TYPE_CHECKING, BinaryIO, cast

from earmark.errors import AudioError, UsageError

if TYPE_CHECKING:
    from earmark.audio import Audio, Source
    from earmark.audio.streams import RawFormat
    from earmark.decision.verdict import Decision
    from earmark.verifier import Verifier

_CHUNK_BYTES = 1 << 14


def decide_attempt(
    voices: "Verifier",
    name: str,
    files: Sequence[str | BinaryIO],
    raw: str | None,
    channel: int | None,
) -> "Decision":
    """It reads no further than it must."""
    from earmark.audio.streams import RawFormat

    form = None if raw is None else RawFormat.parse(raw)
    if form and channel not in (None, 1):
        raise UsageError("raw audio has one channel")
    with voices.attempt(name) as attempt:
        for file in files:
            sounds: Iterator[Source] = _chunks(file, form) if form else iter([file])
            for sound in sounds:
                if attempt.hear(sound, channel=channel).verdict != "retry":
                    return attempt.finish()
            attempt.flush()
        return attempt.finish()


def _chunks(file: str | BinaryIO, form: "RawFormat") -> Iterator["Audio"]:
    from earmark.audio.streams import RawStream

    stream = RawStream(form)
    try:
        with open(file, "rb") if isinstance(file, str) else nullcontext(file) as opened:
            while data := cast("BufferedIOBase", opened).read1(_CHUNK_BYTES):
                stream.write(data)
                yield stream.read()
    except OSError as error:
        raise AudioError(f"{file if isinstance(file, str) else '-'}: {error.strerror}") from None
