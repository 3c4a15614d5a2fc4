"""What the store hands out."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

from sqlalchemy import Row

_TIMES = frozenset({"created", "updated", "expires", "revoked", "time"})


@dataclass(frozen=True)
class Record:
    """Times are datetimes in UTC here, seconds in a table, and ISO 8601 in JSON."""

    @classmethod
    def from_row(cls, row: Row[Any]) -> Self:
        columns = row._mapping
        values = {name: columns[name] for name in cls.__dataclass_fields__}
        for name in _TIMES & values.keys():
            values[name] = None if values[name] is None else moment(values[name])
        return cls(**values)

    def to_row(self) -> dict[str, Any]:
        return {k: v.timestamp() if isinstance(v, datetime) else v for k, v in vars(self).items()}

    def to_dict(self) -> dict[str, Any]:
        return {k: v.isoformat() if isinstance(v, datetime) else v for k, v in vars(self).items()}


@dataclass(frozen=True)
class Speaker(Record):
    """All that is known of an enrolled person, but for the voiceprint itself. It has `to_dict()`.

    Attributes:
        name: Theirs.
        method: The one that made the voiceprint.
        fingerprint: A hash of that method's settings and weights.
        speech_seconds: All the speech that the voiceprint holds.
        created: When they were enrolled, in UTC.
        updated: When the voiceprint last changed.
        expires: When it will be erased, if ever.
        consent: The note that is kept with it.

    Examples:
        >>> voices.speakers()[0].name
        'cori'
    """

    name: str
    method: str
    fingerprint: str
    speech_seconds: float
    created: datetime
    updated: datetime
    expires: datetime | None = None
    consent: str | None = None

    def expired(self, now: float) -> bool:
        return self.expires is not None and self.expires.timestamp() <= now


@dataclass(frozen=True)
class StoredVoiceprint:
    """`serial` is given by the store, and changes whenever the voiceprint does.

    `band` names the population that it belongs to, if it has pieces. When it is written, its name
    joins the `groups`, and its `search_row` is kept apart: neither is read back with it.
    """

    speaker: Speaker
    data: bytes = field(repr=False)
    serial: int = 0
    band: str | None = None
    groups: tuple[str, ...] = ()
    search_row: bytes | None = field(default=None, repr=False)


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
