"""Fit a whole calibration: to one corpus, for its owner; or to many, for audio unlike them all."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from math import comb

import numpy as np

from earmark.decision.calibration import Calibration, log_rates
from earmark.decision.fitting.cells import Cell, scored_cells
from earmark.decision.fitting.cohort import draw_cohort
from earmark.decision.fitting.compensation import domain_vectors, fit_projection, fit_shifts
from earmark.decision.fitting.material import AS_RECORDED, Domain
from earmark.decision.fitting.thresholds import Form, fit_thresholds
from earmark.decision.normalisation import Cohort, Normalisation
from earmark.decision.pairing import Pairing
from earmark.decision.scorer import Scorer
from earmark.errors import CalibrationError
from earmark.methods import Method, vector_method

MIN_SPEAKERS = 6
FEWEST_FALSE_ACCEPTS = 30
_FEWEST_TRIALS = 100
# By whether the method has vectors. Without them each score costs far more.
_COHORT_SIZE = {True: 1500, False: 400}
_TRIALS_PER_CELL = {True: 200_000, False: 50_000}
_COHORT_TERMS = (
    "reference_cohort_mean",
    "reference_cohort_deviation",
    "probe_cohort_mean",
    "probe_cohort_deviation",
)


def fit_calibration(
    method: Method,
    domains: Sequence[Domain],
    normalisation: Normalisation | None = None,
    *,
    lowest_far: float | None = None,
) -> Calibration:
    """For audio like that of one corpus.

    By default, vector methods keep their cosine and the others get adaptive S-norm. `lowest_far`
    overrides what the trials support, for a fit that is only there to be tested.
    """
    if (speakers := len(_voices(domains))) < MIN_SPEAKERS:
        raise CalibrationError(
            f"a calibration needs {MIN_SPEAKERS} usable speakers, not {speakers}"
        )
    scorer = Scorer(method, fit_shifts(method, domains) if vector_method(method) else None)
    normalisation = normalisation or ("none" if scorer.has_vectors else "as")
    # Degradation that both sides share earns no discount, nor any where scores are normalised: a
    # noisy recording can be taken for a narrow one, and the discount would then let everyone in.
    form = Form(("unequal_degradation", *_COHORT_TERMS), raising=("shared_degradation",))
    if normalisation != "none":  # the score has already allowed for the cohort
        form = Form(raising=("shared_degradation", "unequal_degradation"))
    cohort, cells = _scored(scorer, normalisation, domains, domains)
    return _fitted(cohort, cells, form, domains, lowest_far)


def fit_broad_calibration(
    method: Method, domains: Sequence[Domain], form: Form, *, private: Collection[str] = ()
) -> Calibration:
    """For any audio. Each corpus is scored by a compensation and a cohort that never heard it.

    The thresholds thus allow for the shifts that an unfamiliar corpus keeps. No template from a
    `private` corpus goes into the cohort.
    """
    vectors = domain_vectors(method, domains) if vector_method(method) else []

    def scored(knows: Callable[[str], bool], judged: Sequence[Domain]) -> tuple[Cohort, list[Cell]]:
        if known := [each for each in vectors if knows(each.corpus)]:
            # Its anchors are all the cohort that it needs.
            return _scored(
                Scorer(method, fit_projection(known, private=private)), "none", [], judged
            )
        public = [each for each in domains if knows(each.corpus) and each.corpus not in private]
        return _scored(Scorer(method), "as", public, judged)

    cells = []
    for corpus in dict.fromkeys(domain.corpus for domain in domains):
        cells += scored(corpus.__ne__, [each for each in domains if each.corpus == corpus])[1]
    cohort, _ = scored(lambda _: True, [])
    return replace(_fitted(cohort, cells, form, domains), shipped=True)


def _scored(
    scorer: Scorer, normalisation: Normalisation, known: Sequence[Domain], judged: Sequence[Domain]
) -> tuple[Cohort, list[Cell]]:
    """A cohort drawn from the `known` domains, and the cells of the `judged` ones."""
    rng = np.random.default_rng(0)
    members = draw_cohort(known, _COHORT_SIZE[scorer.has_vectors], rng)
    references, probes = ([sample.side for _, sample in drawn] for drawn in members)
    cohort = Cohort(scorer, normalisation, references, probes)
    return cohort, list(
        scored_cells(judged, cohort, members, _TRIALS_PER_CELL[scorer.has_vectors], rng)
    )


def _fitted(
    cohort: Cohort,
    cells: Sequence[Cell],
    form: Form,
    domains: Sequence[Domain],
    lowest_far: float | None = None,
) -> Calibration:
    pairings = list(Pairing)
    if not cohort.scorer.has_vectors:
        # These methods hear a telephone line more than a voice, so that simulated lines say
        # nothing of a real one. They are trusted only in the band that most was recorded in.
        recorded = [s.side for d in domains if d.condition == AS_RECORDED for s in d.probes]
        narrow = 2 * sum(side.quality.narrow for side in recorded) > len(recorded)
        pairings = [Pairing.within(narrow=narrow)]
        cells = [cell for cell in cells if (cell.trials.pairing == pairings[0]).any()]
    lowest_far, rng = lowest_far or _lowest_far(cells), np.random.default_rng(0)
    corpora = Counter(corpus for corpus, _ in _voices(domains))
    voice_pairs = max(1, sum(comb(voices, 2) for voices in corpora.values()))
    rates, thresholds = np.exp(log_rates(lowest_far)), {}
    for pairing in pairings:
        own = [chosen for cell in cells if len((chosen := cell.of(pairing)).target)]
        targets = sum(int(cell.target.sum()) for cell in own)
        if min(targets, sum(len(cell.target) for cell in own) - targets) >= _FEWEST_TRIALS:
            thresholds[pairing] = fit_thresholds(own, form, rates, voice_pairs, rng)
    if not thresholds:
        raise CalibrationError("a calibration needs at least 6 s of speech from each speaker")
    return Calibration(cohort, thresholds, lowest_far)


def _voices(domains: Sequence[Domain]) -> set[tuple[str, str]]:
    return {(domain.corpus, sample.speaker) for domain in domains for sample in domain.probes}


def _lowest_far(cells: Sequence[Cell]) -> float:
    distinct = sum(cell.distinct for cell in cells)
    rounded_up = float(f"{1.05 * FEWEST_FALSE_ACCEPTS / max(distinct, 1):.2g}")
    return min(0.25, rounded_up)
