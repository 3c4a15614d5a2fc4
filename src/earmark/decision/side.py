"""One side of a trial, and its stored form."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from earmark.methods import Template
from earmark.packing import Arrays, pack, prefixed, unpack, within
from earmark.speech import Quality

_TELEPHONE = "telephone"


@dataclass(frozen=True, eq=False, slots=True)
class Side:
    """A reference or a probe: a template, and the quality of the speech behind it.

    A wideband side may hold a `telephone` side, with which it meets a call. That is its own speech,
    narrowed, unless it `has_calls` too. An `uncanonical` reference is of calls as they were saved,
    which is how format 1 kept them.
    """

    template: Template
    quality: Quality
    telephone: "Side | None" = None
    has_calls: bool = field(default=False, kw_only=True)
    uncanonical: bool = field(default=False, kw_only=True)

    def arrays(self) -> Arrays:
        telephone = prefixed(_TELEPHONE, self.telephone.arrays()) if self.telephone else {}
        return {**self.template, "quality": np.array(self.quality.values()), **telephone}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Side":
        """Raises `ValueError` or the like if they are not a side's."""
        quality, telephone = Quality(*map(float, arrays["quality"])), within(_TELEPHONE, arrays)
        if quality.speech_s <= 0:
            raise ValueError("no speech")
        others = ("quality", _TELEPHONE)
        template = {name: part for name, part in arrays.items() if not name.startswith(others)}
        return cls(template, quality, cls.from_arrays(telephone) if telephone else None)

    def to_bytes(self) -> bytes:
        return pack("side", {}, self.arrays())

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Side":
        with unpack("side", packed) as (_, arrays):
            return cls.from_arrays(arrays)


def stacked_sides(sides: Sequence[Side]) -> Arrays:
    """Sides whose templates have one shape, as one array for each part. Telephone sides go."""
    if not sides:
        return {}
    parts = {name: [side.template[name] for side in sides] for name in sides[0].template}
    qualities = np.array([side.quality.values() for side in sides], np.float32)
    return {"quality": qualities, **{name: np.array(part) for name, part in parts.items()}}


def unstacked_sides(arrays: Arrays) -> list[Side]:
    if not arrays:
        return []
    parts = {name: part for name, part in arrays.items() if name != "quality"}
    return [
        Side({name: part[row] for name, part in parts.items()}, Quality(*quality))
        for row, quality in enumerate(arrays["quality"].tolist())
    ]
