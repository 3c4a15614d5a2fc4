"""The sphericity paper's conclusions as rules: enough speech, heard well enough."""

from dataclasses import dataclass
from math import floor

from earmark.errors import UnusableSpeechError
from earmark.reasons import Reason
from earmark.speech import Quality, Speech

PROBE_SPEECH_S = 1.0
ENROLMENT_SPEECH_S = 3.0
IDEAL_ENROLMENT_S = 20.0
# A briefer probe has too few windows to show a second voice, and is not searched for one.
SEARCHED_PROBE_S = 5.0
PART_SPEECH_S = 0.2  # of one recording among an enrolment's: a single word will do

_MIN_SNR_DB = 3.0
_MIN_CLARITY_DB = 1.0
_MIN_BANDWIDTH_HZ = 2000
_MAX_CLIPPING = 0.15
_MIN_VOICING = 0.36
_VOICING_HEARD_SNR_DB = 15.0  # in more noise than this, any voice seems aperiodic
_FALSE_START_S = 2.0


@dataclass(frozen=True)
class Fault:
    reason: Reason
    advice: str

    def error(self, origin: str) -> UnusableSpeechError:
        return UnusableSpeechError(f"{origin}: {self.advice}", self.reason)


SEVERAL_VOICES = Fault(
    Reason.SEVERAL_VOICES,
    "More than one voice was heard. Have one person speak alone, in their usual voice, "
    "and leave out any announcement.",
)


REPEATED = Fault(Reason.REPEATED, "That was heard before. Say something new.")
WRONG_DIGITS = Fault(
    Reason.WRONG_DIGITS, "Those were not the digits asked for. Get new ones, and say each clearly."
)


def find_fault(quality: Quality, *, min_speech_s: float = PROBE_SPEECH_S) -> Fault | None:
    """The first thing that the speaker should mend, if any."""
    length = f"for at least {max(min_speech_s, PROBE_SPEECH_S):g} s"
    if quality.speech_s == 0:
        return Fault(Reason.NO_SPEECH, f"No speech was heard. Speak {length}.")
    if quality.speech_s < min_speech_s - 1e-7:
        heard = f"That was only {floor(quality.speech_s * 10 + 1e-6) / 10:g} s of speech."
        return Fault(Reason.TOO_SHORT, f"{heard} Speak again, {length}, not counting pauses.")
    if quality.clipping > _MAX_CLIPPING:
        return Fault(
            Reason.CLIPPED, "The sound is distorted. Speak more softly, or lower the gain."
        )
    if quality.snr_db < _MIN_SNR_DB:
        return Fault(Reason.TOO_NOISY, "It is too noisy. Find a quieter place, or move closer.")
    if quality.clarity_db < _MIN_CLARITY_DB:
        return Fault(Reason.TOO_DISTANT, "The room echoes. Move closer to the microphone.")
    if quality.bandwidth_hz < _MIN_BANDWIDTH_HZ:
        return Fault(
            Reason.MUFFLED, "The sound is muffled. Uncover the microphone, or use another."
        )
    if quality.voicing < _MIN_VOICING and quality.snr_db > _VOICING_HEARD_SNR_DB:
        return Fault(Reason.WHISPERED, "That sounds like a whisper. Speak aloud.")
    return None


def is_false_start(quality: Quality) -> bool:
    """A brief recording in which nothing was heard. An enrolment goes on without it."""
    return not quality.speech_s and quality.duration_s < _FALSE_START_S


def require_speech(speech: Speech) -> None:
    if not speech.quality.speech_s and (fault := find_fault(speech.quality)):
        raise fault.error(speech.origin)
