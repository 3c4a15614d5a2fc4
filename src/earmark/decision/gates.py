"""The second paper's conclusions as rules: enough speech, heard well enough."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from earmark.features.quality import Quality, pooled

PROBE_SPEECH_S = 1.0
ENROLMENT_SPEECH_S = 3.0
IDEAL_ENROLMENT_S = 20.0
PART_SPEECH_S = 0.2  # of one recording among an enrolment's: a single word will do

_MIN_SNR_DB = 3.0
_MIN_CLARITY_DB = 1.0
_MIN_BANDWIDTH_HZ = 2000
_MAX_CLIPPING = 0.15
_FALSE_START_S = 2.0


@dataclass(frozen=True)
class Fault:
    reason: str
    advice: str


def find_fault(quality: Quality, *, min_speech_s: float = PROBE_SPEECH_S) -> Fault | None:
    """The first thing that the speaker should mend, if any."""
    missing_s = ceil((min_speech_s - quality.speech_s) * 10 - 1e-6) / 10
    if quality.speech_s == 0:
        length = max(min_speech_s, PROBE_SPEECH_S)
        return Fault("no_speech", f"No speech was heard. Speak for at least {length:g} s.")
    if missing_s > 0:
        return Fault("too_short", f"Speak for at least {missing_s:g} s more.")
    if quality.clipping > _MAX_CLIPPING:
        return Fault("clipped", "The sound is distorted. Speak more softly, or lower the gain.")
    if quality.snr_db < _MIN_SNR_DB:
        return Fault("too_noisy", "It is too noisy. Find a quieter place, or move closer.")
    if quality.clarity_db < _MIN_CLARITY_DB:
        return Fault("too_distant", "The room echoes. Move closer to the microphone.")
    if quality.bandwidth_hz < _MIN_BANDWIDTH_HZ:
        return Fault("muffled", "The sound is muffled. Uncover the microphone, or use another.")
    return None


def is_false_start(quality: Quality) -> bool:
    """A brief recording in which nothing was heard. An enrolment goes on without it."""
    return not quality.speech_s and quality.duration_s < _FALSE_START_S


def enrolment_fault(
    qualities: Sequence[Quality], *, adding: bool = False
) -> tuple[Fault, slice] | None:
    """The first fault of any one recording, or else of them all together, and which have it.

    An addition to a voiceprint need only be long enough to be checked.
    """
    several = len(qualities) > 1
    for at, quality in enumerate(qualities if several else ()):
        if fault := find_fault(quality, min_speech_s=PART_SPEECH_S):
            return fault, slice(at, at + 1)
    whole = pooled(qualities) if several else qualities[0]
    fault = find_fault(whole, min_speech_s=PROBE_SPEECH_S if adding else ENROLMENT_SPEECH_S)
    return (fault, slice(None)) if fault else None
