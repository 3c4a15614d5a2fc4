"""A reference in the few bytes that a search needs. They hold whatever the calibration."""

from collections.abc import Sequence

import numpy as np

from earmark.decision.compensation import IMPAIRMENTS, impairments
from earmark.decision.scorer import Scorer
from earmark.decision.side import Side

# Precise enough to pick candidates, which are then read whole.
_VALUE = np.dtype("<f2")


def search_rows(scorer: Scorer, references: Sequence[Side]) -> np.ndarray | None:
    """(references, bytes), if the method has vectors."""
    if (vectors := scorer.vectors(references)) is None:
        return None
    return np.hstack([vectors, impairments(references)]).astype(_VALUE, order="C").view(np.uint8)


def batch_of(scorer: Scorer, rows: np.ndarray) -> np.ndarray:
    values = rows.view(_VALUE)
    vectors, impaired = (part.astype(np.float32) for part in np.hsplit(values, [-IMPAIRMENTS]))
    return scorer.compensated(vectors, impaired)
