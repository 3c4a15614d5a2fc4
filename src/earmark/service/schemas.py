"""The API's query strings and bodies."""

from typing import Annotated, Literal

from fastapi import Path
from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from earmark.audio.limits import MAX_CHANNELS
from earmark.decision.verdict import Verdict
from earmark.speech import Turn
from earmark.store.audit import Event
from earmark.store.keys import ApiKey
from earmark.store.names import MAX_NOTE_LENGTH, canonical_name
from earmark.verifier import Candidate, Duplicate, ListedSpeaker
from earmark.verifier.verifier import MAX_TOP

ADMIN_ONLY = "Only admin keys get this."
TRIES_LEFT = "After a failure that counted: how many more it takes to lock the name."
LOCKED_SECONDS = "After such a failure: how long the name is locked for. Otherwise 0."
_MAX_PAGE = 10_000

Name = Annotated[
    str, Path(description="As it is written, such as `José`."), AfterValidator(canonical_name)
]
Scope = Literal["prompt", "verify", "enroll", "admin"]
Group = Annotated[str, AfterValidator(canonical_name)]


class Options(BaseModel):
    """A misspelt option is refused: ignoring one could skip a check that the caller relies on."""

    model_config = ConfigDict(extra="forbid")


class AudioOptions(Options):
    channel: int | None = Field(None, ge=1, le=MAX_CHANNELS, description="Counted from 1.")


class RateOptions(Options):
    far: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="A false-accept rate for this alone. Only an admin can raise it.",
    )


class AnswerOptions(AudioOptions, RateOptions):
    pass


class VerificationOptions(AnswerOptions):
    any_voice: bool = Field(
        False, description="For a call mixed to one channel: any of its voices will do."
    )


class GroupOptions(Options):
    group: Group | None = Field(None, description="Among this group's members alone.")


class TimelineOptions(AudioOptions, GroupOptions):
    format: Literal["json", "rttm"] = "json"


class MembershipOptions(Options):
    name: Annotated[str, AfterValidator(canonical_name)] = Field(description="An enrolled speaker.")


class EnrolmentOptions(AudioOptions):
    replace: bool = Field(False, description="Start the voiceprint afresh.")
    trusted: bool = Field(
        False, description="Vouch for who speaks, in place of the same-person check. Audited."
    )
    group: list[Group] = Field([], description="To join. May be repeated.")
    consent: str | None = Field(None, max_length=MAX_NOTE_LENGTH, description="A note to keep.")
    expires: AwareDatetime | None = Field(
        None,
        description="When to erase the voiceprint, with a time zone: `2030-01-31T00:00:00Z`.",
        examples=["2030-01-31T00:00:00Z"],
    )
    clear_terms: bool = Field(False, description="Drop the earlier consent note and expiry.")


class IdentificationOptions(VerificationOptions, GroupOptions):
    top: int = Field(5, ge=1, le=MAX_TOP, description="How many candidates an admin key gets.")


class DeletionOptions(Options):
    take: str | None = Field(None, description="The id of the one take to undo.")


class SpeakersOptions(Options):
    search: str = Field("", description="Parts of a name, whatever the case or accents.")
    spelt_like: str | None = Field(None, description="A whole name, whatever the case or accents.")
    locked: bool | None = Field(None, description="Only those who are locked, or who are not.")
    after: str = Field("", description="The `next` of the page before.")
    limit: int = Field(1000, ge=1, le=_MAX_PAGE)


class AuditOptions(Options):
    name: Annotated[str, AfterValidator(canonical_name)] | None = None
    before: int | None = Field(None, ge=1, le=2**53, description="The last id of the page before.")
    limit: int = Field(100, ge=1, le=_MAX_PAGE)


class OverviewOptions(Options):
    since: AwareDatetime | None = Field(None, description="By default, a week ago.")
    step: Literal["hour", "day"] = Field("day", description="By which verdicts are counted.")


class NewKeyOptions(Options):
    name: Annotated[str, AfterValidator(canonical_name)] = Field(description="For the audit trail.")
    scope: Scope = "verify"
    group: list[Group] = Field([], description="It searches only these. May be repeated.")
    likeliest: bool = Field(False, description="It is told the likeliest name, accepted or not.")


class NewKeyResponse(BaseModel):
    name: str
    scope: Scope
    key: str = Field(description="It is shown only this once.")


class KeysResponse(BaseModel):
    keys: list[ApiKey]


class NoLockResponse(BaseModel):
    name: str
    unlocked: Literal[False] = False


class KeyResponse(BaseModel):
    name: str
    scope: Scope
    groups: list[str] = Field([], description="If it has any, it searches these alone.")
    likeliest: bool = Field(False, description="Whether it is told the likeliest name.")


class GroupsResponse(BaseModel):
    groups: dict[str, int] = Field(description="How many members each has.")


class MembersResponse(BaseModel):
    group: str
    members: list[str]


class DuplicatesResponse(BaseModel):
    duplicates: list[Duplicate]


class SpeakerPage(BaseModel):
    speakers: list[ListedSpeaker]
    next: str | None
    total: int = Field(description="How many match, on all pages.")


class EventPage(BaseModel):
    events: list[Event]


class EnrolmentResponse(BaseModel):
    name: str
    method: str
    speech_seconds: float = Field(description="All that the voiceprint now holds.")
    added_seconds: float
    ideal_seconds: float
    progress: float = Field(description="From 0 to 1.")
    take: str = Field(description="The id by which to undo this call.")
    replaced: bool = Field(description="Whether an earlier voiceprint is gone.")
    consent: str | None = Field(description="The note that now applies.")
    expires: AwareDatetime | None = Field(description="The expiry that now applies.")
    groups: list[str] = Field(description="All that the speaker is now in.")
    close_match: str | None = Field(description="Another name that probably has this voice.")


class _Outcome(BaseModel):
    verdict: Verdict
    reason: str = Field(description="Stable, for programs.")
    advice: str | None = Field(description="For the person speaking.")
    speech_seconds: float
    turns: list[Turn] | None = Field(
        None, description="With `any_voice`. A lesser key gets only the accepted name's."
    )


class DecisionResponse(_Outcome):
    name: str = Field(description="The name that was claimed.")
    tries_left: int | None = Field(description=TRIES_LEFT)
    locked_seconds: int = Field(description=LOCKED_SECONDS)
    score: float | None = Field(None, description=ADMIN_ONLY)
    llr: float | None = Field(None, description=ADMIN_ONLY)
    method: str | None = Field(None, description=ADMIN_ONLY)


class IdentificationResponse(_Outcome):
    name: str | None = Field(description="Null unless the verdict is `accept`.")
    candidates: list[Candidate] | None = Field(None, description=ADMIN_ONLY)
    likeliest: str | None = Field(
        None, description="A guess, and never an accept. A lesser key needs it granted."
    )
    likeliest_probability: float | None = Field(
        None, description=f"Supposing that the speaker is enrolled. {ADMIN_ONLY}"
    )
