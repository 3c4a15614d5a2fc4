"""Why a verdict was given, or an enrolment refused. The words are stable, for programs."""

from enum import StrEnum, auto


class Reason(StrEnum):
    """Why a verdict was given, or an enrolment refused. Each is equal to its word in lower case.

    Attributes:
        MATCH: The voice was accepted.
        MISMATCH: The voice is clearly another's.
        INCONCLUSIVE: The score is neither high nor low enough.
        UNCALIBRATED_BAND: The method has no thresholds for this kind of line.
        NO_SPEECH: None was found.
        TOO_SHORT: There is too little speech.
        CLIPPED: The recording was too loud.
        TOO_NOISY: Noise covers the speech.
        TOO_DISTANT: The room's echo covers the speech.
        MUFFLED: The speech has no higher frequencies.
        WHISPERED: The voice has no pitch.
        SEVERAL_VOICES: A second person speaks.
        NOBODY: A search found that none of the enrolled fits.
        AMBIGUOUS: In a search, more than one name passes.
        LOCKED: The service's search found a name that is locked.
        KEEP_SPEAKING: An attempt needs more speech.
        REPEATED: An attempt has heard this audio before.
        EXPIRED: An attempt ran out of time.
        VOICEPRINT_CHANGED: The voiceprint was replaced, deleted or lost a take during an attempt.
        NAME_TAKEN: The name was enrolled during an attempt to enrol it.
        ENROLLED: An attempt to enrol succeeded.
        WRONG_DIGITS: The answer did not say its prompt in time.
        DIFFERENT_SPEAKERS: An enrolment's recordings could not be shown to be of one person.
        UNKNOWN_SPEAKER: The name is not enrolled.
        NOT_ACCEPTED: Stands for any reason that the caller may not learn.
        UNREADABLE: In an evaluation, a recording could not be decoded.

    Examples:
        >>> earmark.Reason.TOO_SHORT == "too_short"
        True
    """

    MATCH = auto()
    MISMATCH = auto()
    INCONCLUSIVE = auto()
    UNCALIBRATED_BAND = auto()

    # The gates.
    NO_SPEECH = auto()
    TOO_SHORT = auto()
    CLIPPED = auto()
    TOO_NOISY = auto()
    TOO_DISTANT = auto()
    MUFFLED = auto()
    WHISPERED = auto()
    SEVERAL_VOICES = auto()

    # Identification.
    NOBODY = auto()
    AMBIGUOUS = auto()
    LOCKED = auto()

    # Attempts.
    KEEP_SPEAKING = auto()
    REPEATED = auto()
    EXPIRED = auto()
    VOICEPRINT_CHANGED = auto()
    NAME_TAKEN = auto()
    ENROLLED = auto()

    WRONG_DIGITS = auto()
    DIFFERENT_SPEAKERS = auto()
    UNKNOWN_SPEAKER = auto()
    NOT_ACCEPTED = auto()
    UNREADABLE = auto()
