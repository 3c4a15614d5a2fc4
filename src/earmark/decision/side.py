"""One side of a trial, and its stored form."""

from dataclasses import dataclass

import numpy as np

from earmark.features.quality import Quality
from earmark.methods import Template
from earmark.packing import pack, unpack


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
