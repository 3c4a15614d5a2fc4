"""Choosing a cohort from the material."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from earmark.decision.fitting.material import Material, Take
from earmark.labels import numbered

_MEMBER_SPEECH_S = 3


def draw_cohort(material: Material, size: int, rng: np.random.Generator) -> Material:
    return Material(_draw(material.references, size, rng), _draw(material.probes, size, rng))


def _draw(takes: Sequence[Take], size: int, rng: np.random.Generator) -> list[Take]:
    """Takes of ordinary length and of one shape, with every voice as likely as any other."""

    def shape(take: Take) -> tuple[tuple[int, ...], ...]:
        return tuple(part.shape for _, part in sorted(take.side.template.items()))

    ((usual, _),) = Counter(map(shape, takes)).most_common(1)
    fit = [take for take in takes if shape(take) == usual]
    fit = [take for take in fit if take.side.quality.speech_s >= _MEMBER_SPEECH_S] or fit
    voices = numbered(take.voice for take in fit)
    chances = 1 / np.bincount(voices)[voices]
    chosen = rng.choice(len(fit), min(size, len(fit)), replace=False, p=chances / chances.sum())
    return [fit[index] for index in np.sort(chosen)]
