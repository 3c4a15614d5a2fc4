"""Every failure that Earmark reports. Each message is one line that names the cause."""

from math import ceil

from earmark.reasons import Reason


class EarmarkError(Exception):
    """The root of all Earmark's errors. Each message is one line that names the cause.

    Examples:
        >>> try:
        ...     voices.info("ana")
        ... except earmark.EarmarkError as error:
        ...     print(error)
        nobody is enrolled as 'ana'
    """


class UsageError(EarmarkError):
    """An argument or option that cannot be honoured."""


class AudioError(EarmarkError):
    """A recording that cannot be read."""


class LimitError(AudioError):
    """A recording past a stated limit."""


class FormatError(EarmarkError):
    """A list, score file, voiceprint, export or saved system that is damaged or ambiguous."""


class ModelError(EarmarkError):
    """A model that is missing, damaged or not the one it should be."""


class HubUnavailableError(ModelError):
    """The model hub cannot be reached, or refuses."""


class CalibrationError(EarmarkError):
    """A verdict was asked for that no calibration or population supports."""


class MismatchError(EarmarkError):
    """A voiceprint or saved system met a method or model other than the one that made it."""


class UnusableSpeechError(EarmarkError):
    """Audio that can be read, but not enrolled.

    Attributes:
        reason (Reason): Why, as stable as a decision's.

    Examples:
        >>> try:
        ...     voices.enroll("ana", examples.SILENCE)
        ... except earmark.errors.UnusableSpeechError as error:
        ...     print(error.reason)
        no_speech
    """

    def __init__(self, message: str, reason: Reason) -> None:
        super().__init__(message, reason)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[0])


class UnknownSpeakerError(EarmarkError):
    """Nobody is enrolled under that name, or their voiceprint has expired."""

    def __str__(self) -> str:
        return f"nobody is enrolled as {self.args[0]!r}"


class UnknownGroupError(EarmarkError):
    """Nobody is in a group of that name."""

    def __str__(self) -> str:
        return f"there is no group {self.args[0]!r}, or nobody is left in it"


class UnknownTakeError(EarmarkError):
    """The voiceprint has no take with that id."""


class PromptError(EarmarkError):
    """A prompt that is unknown, used, expired or another name's."""


class UnknownAttemptError(EarmarkError):
    """There is no such attempt, or none that the caller may see."""


class AttemptOverError(EarmarkError):
    """Audio came after the attempt's end."""


class AttemptBusyError(EarmarkError):
    """The attempt was moved on by another request meanwhile."""


class NotLearnableError(EarmarkError):
    """The attempt's speech must not join the voiceprint."""


class NameTakenError(EarmarkError):
    """The name is enrolled already, and the caller may only make new ones."""

    def __str__(self) -> str:
        return f"{self.args[0]!r} is enrolled already"


class AuthenticationError(EarmarkError):
    """The caller has no valid key."""


class ForbiddenError(EarmarkError):
    """The caller's key does not allow this."""


class TooManyError(EarmarkError):
    """A limit on how often something may be tried.

    Attributes:
        wait_s (float): The seconds until it may be tried again.
    """

    def __init__(self, what: str, wait_s: float) -> None:
        super().__init__(what, wait_s)
        self.wait_s = wait_s

    def __str__(self) -> str:
        return f"too many {self.args[0]}; wait {ceil(self.wait_s)} s"


class PromptLimitError(TooManyError):
    """A name has had too many prompts."""


class LockedError(TooManyError):
    """A name has had too many failed attempts."""


class QuotaError(TooManyError):
    """A key has used up its quota."""


class StoreError(EarmarkError):
    """The store is absent, full, read-only, newer than this Earmark, or under another key."""


class NoStoreError(StoreError):
    """There is no store at `place`, and none was to be made."""

    def __init__(self, place: str) -> None:
        super().__init__(place)
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: there is no store here; check the path, or enrol someone to make one"


class StoreUnavailableError(StoreError):
    """The database is down or busy; the same call may succeed later."""


class MissingExtraError(EarmarkError):
    """An optional dependency is not installed."""

    def __init__(self, extra: str) -> None:
        super().__init__(extra)

    def __str__(self) -> str:
        extra = self.args[0]
        return (
            f"this needs the '{extra}' extra: in Earmark's folder, run pip install \".[{extra}]\""
        )
