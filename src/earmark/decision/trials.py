"""From sides to scores and verdicts, for one trial or millions."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from earmark.decision.calibration import Calibration
from earmark.decision.pairing import Faced, Pairing, pairings
from earmark.decision.population import AMPLE_MEMBERS, Claims
from earmark.decision.rule import Query, Ruling, Standing, calibrated_ruling, uncalibrated_ruling
from earmark.decision.scorer import Scorer
from earmark.decision.side import Side
from earmark.decision.terms import MeasuredTrials, Measures
from earmark.decision.verdict import Scores

_TRIALS_PER_BLOCK = 1 << 16

Trials = tuple[np.ndarray, np.ndarray]


def decide_trials(
    scorer: Scorer,
    calibration: Calibration | None,
    far: float,
    query: Query,
    references: Sequence[Side],
    probes: Sequence[Side],
    trials: Trials | None,
    claims: Claims | None,
) -> Scores:
    """Every pair, or the `trials`. Each is brought into one band, scored, and then ruled on."""
    shape = (len(references), len(probes)) if trials is None else trials[0].shape
    left, right, trials = _in_one_band(references, probes, trials)
    batches = scorer.batch(left.sides), scorer.batch(right.sides)
    raw = scorer.matrix(*batches).ravel() if trials is None else scorer.trials(*batches, *trials)
    layers = _Layers(calibration, far, query, claims, left, right, batches)
    score, llr = raw.astype(np.float64), np.zeros(len(raw))
    judged, accepted, rejected = np.zeros((3, len(raw)), bool)
    for start in range(0, len(raw), _TRIALS_PER_BLOCK):
        block = np.arange(start, min(start + _TRIALS_PER_BLOCK, len(raw)))
        rows, columns = (each[block] for each in trials) if trials else divmod(block, len(probes))
        narrowed = left.narrowed[rows] + right.narrowed[columns]
        kinds = pairings(left.narrow[rows] + right.narrow[columns], narrowed)
        for pairing in map(Pairing, np.flatnonzero(np.bincount(kinds)).tolist()):
            at, row, column = (each[kinds == pairing] for each in (block, rows, columns))
            score[at], ruling = layers.rule(pairing, raw[at], row, column)
            if ruling:
                judged[at], (llr[at], accepted[at], rejected[at]) = True, ruling
    return Scores(*(each.reshape(shape) for each in (score, llr, judged, accepted, rejected)))


def _in_one_band(
    references: Sequence[Side], probes: Sequence[Side], trials: Trials | None
) -> tuple[Faced, Faced, Trials | None]:
    """Where a wideband side meets a call, the trial moves to its telephone side."""
    left, right = (
        Faced.of(own, meeting_calls=any(side.quality.narrow for side in others))
        for own, others in ((references, probes), (probes, references))
    )
    if len(left.sides) + len(right.sides) == len(references) + len(probes):
        return left, right, trials
    rows, columns = trials or np.indices((len(references), len(probes))).reshape(2, -1)
    moved_rows = np.where(right.narrow[columns], left.on_a_call[rows], rows)
    return left, right, (moved_rows, np.where(left.narrow[rows], right.on_a_call[columns], columns))


class _Layers:
    """What the calibration and the population make of each side, worked out once."""

    def __init__(
        self,
        calibration: Calibration | None,
        far: float,
        query: Query,
        claims: Claims | None,
        references: Faced,
        probes: Faced,
        batches: tuple[np.ndarray, np.ndarray],
    ) -> None:
        self._calibration, self._far, self._query = calibration, far, query
        if calibration:
            cohort = calibration.cohort
            self._references = Measures.of(references, batches[0], cohort, as_reference=True)
            self._probes = Measures.of(probes, batches[1], cohort, as_reference=False)
        self._bands = claims.population.bands if claims else {}
        names = [claims.names[at] for at in references.origin] if claims else []
        self._standardiser = cache(lambda band: band.against(batches[0], names, batches[1]))

    def rule(
        self, pairing: Pairing, raw: np.ndarray, rows: np.ndarray, columns: np.ndarray
    ) -> tuple[np.ndarray, Ruling | None]:
        """The normalised scores of one pairing's trials, and the ruling if there can be one."""
        standing = None
        if band := self._bands.get(pairing.band):
            z = self._standardiser(band).z(raw, rows, columns)
            standing = Standing(z, band.size, band.crowding)
        if (calibration := self._calibration) is None:
            if standing and standing.members >= AMPLE_MEMBERS:
                return raw, uncalibrated_ruling(self._query.share(self._far), standing)
            return raw, None
        sides = self._references.at(rows), self._probes.at(columns)
        trials = MeasuredTrials.of(raw, *sides, calibration.cohort)
        if (thresholds := calibration.thresholds_for(pairing)) is None:
            return trials.score, None
        budget = self._far, self._query
        ruling = calibrated_ruling(calibration, thresholds, *budget, trials, columns, standing)
        return trials.score, ruling
