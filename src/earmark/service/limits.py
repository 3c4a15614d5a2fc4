"""What one replica takes on."""

from dataclasses import dataclass

from earmark.access.gatekeeper import IDENTIFICATIONS_PER_MINUTE

MAX_FILES = 10
MAX_MESSAGE_BYTES = 1 << 20


@dataclass(frozen=True)
class Limits:
    """`queue` counts the requests with audio that are uploading, waiting or running.

    `workers` is by default the cores plus one. A stream is closed after `stream_idle_seconds` with
    no message, or `stream_silence_seconds` with no speech.
    """

    upload_bytes: int = 32 << 20
    upload_seconds: float = 120
    audio_seconds: float = 300
    queue: int = 64
    identifications_per_minute: int = IDENTIFICATIONS_PER_MINUTE
    workers: int | None = None
    streams: int = 128
    stream_idle_seconds: float = 10
    stream_silence_seconds: float = 30
