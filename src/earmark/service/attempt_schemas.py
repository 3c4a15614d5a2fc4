"""The query strings and bodies of attempts."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from earmark.service.schemas import (
    ADMIN_ONLY,
    LOCKED_SECONDS,
    TRIES_LEFT,
    AudioOptions,
    RateOptions,
)
from earmark.verifier.attempts import Purpose


class AttemptOptions(RateOptions):
    purpose: Purpose = Purpose.VERIFY
    prompt: bool = Field(False, description="Ask for digits. A `prompt` key always does.")
    watch: bool = Field(False, description="After an accept, listen on for a change of voice.")


class RecordingOptions(AudioOptions):
    raw: str | None = Field(None, description="For bare samples: such as `mulaw:8000`.")


class OpenedAttempt(BaseModel):
    id: str
    token: str = Field(description="For whoever speaks. It serves this attempt alone.")
    name: str
    purpose: Purpose
    expires: AwareDatetime
    digits: str | None = Field(description="What to say first, if it is prompted.")


class _Standing(BaseModel):
    purpose: Purpose
    verdict: Literal["retry", "accept", "reject", "enrolled", "refused"] = Field(
        description="`retry` while it is open. An enrolment ends as `enrolled` or `refused`."
    )
    reason: str = Field(description="Stable, for programs.")
    advice: str | None = Field(description="For the person speaking.")
    speech_seconds: float = Field(description="The speech that counts.")
    expires: AwareDatetime
    voice_changed: bool = Field(description="With `watch`: another voice took over.")
    tries_left: int | None = Field(description=TRIES_LEFT)
    locked_seconds: int = Field(description=LOCKED_SECONDS)


class AttemptProgress(_Standing):
    digits: str | None = Field(description="What to say next.")
    progress: float = Field(description="From 0 to 1, at which it ends.")
    listening: bool = Field(description="Whether it takes more audio.")


class AttemptResult(_Standing):
    id: str
    name: str
    score: float | None = Field(None, description=ADMIN_ONLY)
    llr: float | None = Field(None, description=ADMIN_ONLY)
    method: str | None = Field(None, description=ADMIN_ONLY)
