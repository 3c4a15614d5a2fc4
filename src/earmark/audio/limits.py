"""The largest and the smallest audio that Earmark takes."""

from numbers import Real

from earmark.errors import LimitError

MIN_RATE, MAX_RATE = 4_000, 384_000
MAX_CHANNELS = 8
MAX_SECONDS = 2 * 3600
MAX_BYTES = 4 << 30
MAX_SAMPLES = 2**31  # over all channels: as many as the largest 16-bit file holds


def check_rate(rate: object) -> None:
    if not isinstance(rate, int | Real) or not MIN_RATE <= float(rate) <= MAX_RATE:
        raise LimitError(f"the sample rate must be {MIN_RATE} to {MAX_RATE} Hz, not {rate!r}")


def check_channels(count: int) -> None:
    if count > MAX_CHANNELS:
        raise LimitError(f"{count} channels is over the limit of {MAX_CHANNELS}")


def check_length(seconds: float, limit: float) -> None:
    if seconds > limit:
        raise LimitError(f"longer than the limit of {limit:g} s")
