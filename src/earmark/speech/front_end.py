"""What a fingerprint says of the way from a recording to its speech."""

from earmark.speech.network import weights_digest

# Raised by any change to detection or features that would move templates.
VERSION = 2
# Front ends whose templates may meet those of an earlier version, as tests/formats shows. They go
# by that version, so that its voiceprints and calibrations stay valid.
_STANDS_FOR: dict[tuple[int, str], int] = {(2, "d8f9422862af7e65"): 1}


def front_end() -> tuple[int, str]:
    """The version, and the detector's weights."""
    return VERSION, weights_digest()


def front_end_identity() -> object:
    """JSON that is equal for two front ends only if their templates can be mixed."""
    return _STANDS_FOR.get(front_end(), front_end())
