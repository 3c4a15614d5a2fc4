"""What one replica takes on."""

from dataclasses import dataclass

from earmark.access.gatekeeper import IDENTIFICATIONS_PER_MINUTE

MAX_FILES = 10


@dataclass(frozen=True)
class Limits:
    """`queue` counts the requests with audio that are uploading, waiting or running.

    `workers` is by default one for each core.
    """

    upload_bytes: int = 32 << 20
    upload_seconds: float = 120
    audio_seconds: float = 300
    queue: int = 64
    identifications_per_minute: int = IDENTIFICATIONS_PER_MINUTE
    workers: int | None = None
