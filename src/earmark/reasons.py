"""Why a verdict was given, or an enrolment refused. The words are stable, for programs."""

from enum import StrEnum, auto


class Reason(StrEnum):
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
    LOCKED = auto()  # in the service

    # Attempts.
    KEEP_SPEAKING = auto()
    REPEATED = auto()
    EXPIRED = auto()
    VOICEPRINT_CHANGED = auto()
    NAME_TAKEN = auto()
    ENROLLED = auto()

    WRONG_DIGITS = auto()
    DIFFERENT_SPEAKERS = auto()
    UNKNOWN_SPEAKER = auto()  # for the audit trail, where the caller may not learn of it
    NOT_ACCEPTED = auto()  # in place of any reason that a caller may not learn
    UNREADABLE = auto()  # of a listed recording, in an evaluation
