"""Who speaks when."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from earmark.speech import Turn


@dataclass(frozen=True)
class Timeline:
    """Who speaks when. `to_dict()` gives it for JSON.

    Attributes:
        turns: In order. They never overlap.
        duration_s: The recording's length.

    Examples:
        >>> timeline = earmark.Timeline((earmark.Turn(0.5, 4.0, 1, "ana"),), duration_s=5.0)
        >>> print(timeline.to_rttm("call"), end="")
        SPEAKER call 1 0.500 3.500 <NA> <NA> ana <NA> <NA>
    """

    turns: tuple[Turn, ...]
    duration_s: float

    def to_dict(self) -> dict[str, Any]:
        return {"turns": [asdict(turn) for turn in self.turns], "duration_s": self.duration_s}

    def to_rttm(self, recording: str = "recording") -> str:
        """In NIST's format, whose fields cannot hold spaces: they become underscores."""
        fields: dict[str | int, str] = {}
        for turn in self.turns:
            if (speaker := turn.name or turn.voice) not in fields:
                field = _field(turn.label)
                while field in fields.values():  # two speakers must stay two
                    field += "_"
                fields[speaker] = field
        return "".join(
            f"SPEAKER {_field(recording)} 1 {turn.start_s:.3f} {turn.end_s - turn.start_s:.3f} "
            f"<NA> <NA> {fields[turn.name or turn.voice]} <NA> <NA>\n"
            for turn in self.turns
        )


def _field(text: str) -> str:
    return re.sub(r"\s", "_", text)


def clock(seconds: float) -> str:
    """As 2:05.3, or from an hour on as 1:02:05.3."""
    minutes, tenths = divmod(round(10 * seconds), 600)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{start}:{tenths / 10:04.1f}"
