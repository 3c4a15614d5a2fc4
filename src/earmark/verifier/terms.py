"""The consent note and the expiry under which a voiceprint is held."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from earmark.errors import UsageError
from earmark.store.names import canonical_note
from earmark.store.records import moment


@dataclass(frozen=True)
class Terms:
    """When a voiceprint is made, and on what terms. None keeps the earlier, unless `clear`."""

    now: datetime
    consent: str | None
    expires: datetime | None
    clear: bool = False

    @classmethod
    def of(
        cls, now: float, consent: str | None, expires: datetime | timedelta | None, clear: bool
    ) -> "Terms":
        end = None
        if expires is not None:
            if not isinstance(expires, datetime | timedelta):
                raise UsageError("an expiry must be a datetime or a timedelta")
            try:
                at = expires if isinstance(expires, datetime) else moment(now) + expires
                end = moment(at.timestamp())
            except (OverflowError, ValueError):
                raise UsageError("the expiry is out of range") from None
            if end <= moment(now):
                raise UsageError(f"the expiry {end:%Y-%m-%d %H:%M} UTC has already passed")
        return cls(moment(now), canonical_note(consent) if consent else None, end, clear)
