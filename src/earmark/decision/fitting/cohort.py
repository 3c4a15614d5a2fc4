"""Choosing a cohort from the material."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from earmark.decision.fitting.material import Domain, Sample
from earmark.labels import numbered

_MEMBER_SPEECH_S = 3

Drawn = list[tuple[str, Sample]]  # each with its corpus


def draw_cohort(domains: Sequence[Domain], size: int, rng: np.random.Generator) -> list[Drawn]:
    """The references, and the probes."""
    return [
        _draw([(d.corpus, each) for d in domains for each in getattr(d, role)], size, rng)
        for role in ("references", "probes")
    ]


def _draw(samples: Drawn, size: int, rng: np.random.Generator) -> Drawn:
    """Samples of ordinary length and of one shape, with every voice as likely as any other."""

    def shape(sample: Sample) -> tuple[tuple[int, ...], ...]:
        return tuple(part.shape for _, part in sorted(sample.side.template.items()))

    if not samples:
        return []
    ((usual, _),) = Counter(shape(sample) for _, sample in samples).most_common(1)
    fit = [each for each in samples if shape(each[1]) == usual]
    fit = [each for each in fit if each[1].side.quality.speech_s >= _MEMBER_SPEECH_S] or fit
    voices = numbered((corpus, sample.speaker) for corpus, sample in fit)
    chances = 1 / np.bincount(voices)[voices]
    chosen = rng.choice(len(fit), min(size, len(fit)), replace=False, p=chances / chances.sum())
    return [fit[index] for index in np.sort(chosen)]
