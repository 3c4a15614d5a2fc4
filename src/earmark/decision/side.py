"""One side of a trial, and its stored form."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.features.quality import Quality
from earmark.methods import Template
from earmark.packing import Arrays, pack, unpack


@dataclass(frozen=True, eq=False, slots=True)
class Side:
    """A reference or a probe: a template, and the quality of the speech behind it."""

    template: Template
    quality: Quality

    def to_bytes(self) -> bytes:
        quality = np.array(self.quality.values())
        return pack("voiceprint", {}, {**self.template, "quality": quality})

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Side":
        with unpack("voiceprint", packed) as (_, arrays):
            quality = Quality(*map(float, arrays.pop("quality")))
            if quality.speech_s <= 0:
                raise ValueError("no speech")
            return cls(arrays, quality)


def stacked_sides(sides: Sequence[Side]) -> Arrays:
    """Sides whose templates have one shape, as one array for each part."""
    parts = {name: [side.template[name] for side in sides] for name in sides[0].template}
    qualities = np.array([side.quality.values() for side in sides], np.float32)
    return {"quality": qualities, **{name: np.array(part) for name, part in parts.items()}}


def unstacked_sides(arrays: Arrays) -> list[Side]:
    parts = {name: part for name, part in arrays.items() if name != "quality"}
    return [
        Side({name: part[row] for name, part in parts.items()}, Quality(*quality))
        for row, quality in enumerate(arrays["quality"].tolist())
    ]
