"""Drawn embeddings, of which there can be as many unseen speakers as a rate needs."""

import numpy as np

from earmark import load_system
from earmark.decision.fitting.material import Domain, Sample
from earmark.decision.population import Member
from earmark.decision.side import Side
from earmark.speech import Quality

DIMS = 48
LENGTHS_S = (12, 4, 1.5, 2.5, 4, 8)  # two references, and then the probes
BANDS = {"as recorded": 8000, "telephone": 4000}


def method():
    return load_system("builtin").method


def domain(
    voices, rng, *, corpus="drawn", condition="as recorded", families=(), shift=0, hertz=8000
):
    """Everyone shares the `shift`, and short speech is noisier."""
    references, probes = [], []
    for speaker, voice in enumerate(voices):
        for at, seconds in enumerate(LENGTHS_S):
            vector = voice + rng.normal(size=DIMS) / seconds**0.5 + shift
            template = {"embedding": vector.astype("f4"), "seconds": np.float32(seconds)}
            side = Side(template, Quality(seconds, seconds, hertz, 30, 30))
            (references if at < 2 else probes).append(Sample(side, str(speaker), "", 1 << at))
    return Domain(corpus, condition, families, references, probes)


def draw(speakers, seed, bands=BANDS, shift=0):
    """A telephone adds one direction to everyone."""
    rng = np.random.default_rng(seed)
    voices = rng.normal(size=(speakers, DIMS))
    return [
        domain(voices, rng, condition=name, hertz=hertz, shift=shift + 1.5 * (hertz < 5000))
        for name, hertz in bands.items()
    ]


def members(domain):
    """Each speaker's long reference, with their probes of about 3 s."""
    return [
        Member(each.speaker, each.side, [p.side for p in domain.probes[4 * at + 1 : 4 * at + 3]])
        for at, each in enumerate(domain.references[::2])
    ]


def judged(system, domain, claims=None):
    """The scores of every pair, and which are target trials."""
    roles = domain.references, domain.probes
    claimed, actual = ([sample.speaker for sample in role] for role in roles)
    sides = ([sample.side for sample in role] for role in roles)
    return system.score(*sides, claims=claims), np.equal.outer(claimed, actual)
