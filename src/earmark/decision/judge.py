"""Many trials at once, from sides to scores and verdicts."""

from collections.abc import Sequence

import numpy as np

from earmark.decision.calibration import Calibration
from earmark.decision.gates import find_fault
from earmark.decision.scorer import Scorer
from earmark.decision.side import Side
from earmark.decision.traits import Traits, describe_trials
from earmark.decision.verdict import Scores

_TRIALS_PER_BLOCK = 1 << 16

Trials = tuple[np.ndarray, np.ndarray]


def score_trials(
    scorer: Scorer, references: Sequence[Side], probes: Sequence[Side], trials: Trials | None
) -> Scores:
    return Scores(_raw(scorer, scorer.batch(references), scorer.batch(probes), trials))


def judge_trials(
    calibration: Calibration,
    far: float,
    references: Sequence[Side],
    probes: Sequence[Side],
    trials: Trials | None,
) -> Scores:
    cohort = calibration.cohort
    left = Traits.of(references, cohort, as_reference=True)
    right = Traits.of(probes, cohort, as_reference=False)
    raw = _raw(cohort.scorer, left.batch, right.batch, trials)
    left_passes, right_passes = _passes(references), _passes(probes)
    score, llr = np.empty((2, raw.size))
    accepted, rejected = np.empty((2, raw.size), bool)
    for start in range(0, raw.size, _TRIALS_PER_BLOCK):
        block = slice(start, min(start + _TRIALS_PER_BLOCK, raw.size))
        if trials is None:
            rows, columns = np.divmod(np.arange(block.start, block.stop), len(probes))
        else:
            rows, columns = trials[0][block], trials[1][block]
        described = describe_trials(raw.ravel()[block], cohort, left, right, rows, columns)
        score[block] = described.score
        llr[block], *verdicts = calibration.judge(described, far)
        accepted[block], rejected[block] = verdicts & left_passes[rows] & right_passes[columns]
    return Scores(*(values.reshape(raw.shape) for values in (score, llr, accepted, rejected)))


def _raw(
    scorer: Scorer, references: np.ndarray, probes: np.ndarray, trials: Trials | None
) -> np.ndarray:
    if trials is None:
        return np.ascontiguousarray(scorer.matrix(references, probes))
    return scorer.trials(references, probes, *trials)


def _passes(sides: Sequence[Side]) -> np.ndarray:
    return np.array([find_fault(side.quality) is None for side in sides])
