"""The string-codebook paper's grid: six feature sets, three scores, and its twelve tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from earmark.audio import RATE, Audio
from earmark.evaluation.papers.design import ADAPTED, Design
from earmark.evaluation.papers.grid import Grid, Templates, run_grid
from earmark.evaluation.papers.results import Figure, Reproduction, ResultTable, fraction, published
from earmark.evaluation.papers.string_codebooks_protocols import TESTS
from earmark.evaluation.papers.thresholds import THRESHOLD_TITLES, Threshold, equal_error_rate
from earmark.evaluation.workers import Workers
from earmark.methods.lbg import lbg
from earmark.methods.vq import FEATURE_SETS, SCORINGS, VectorQuantisation

PAPER = "string-codebooks"

_TIDIGITS_RATE = 20_000
_SCORE_TITLES = {"sum": "summed error", "mean": "mean error", "string": "string codebook"}


@dataclass(frozen=True)
class Codebooks:
    """A variant's name is a feature set and a scoring, such as `cc+dcc string`. Silence stays."""

    rate: int = RATE
    features: tuple[str, ...] = FEATURE_SETS

    @property
    def names(self) -> list[str]:
        return [" ".join(pair) for pair in product(self.features, SCORINGS)]

    def prepare(self, recording: Audio) -> Audio:
        return recording

    def reference(self, recordings: Sequence[Audio]) -> Templates:
        return {
            features: {"vectors": lbg(vectors, VectorQuantisation.codewords)[0]}
            for features, vectors in self._vectors(recordings).items()
        }

    def probe(self, recordings: Sequence[Audio]) -> Templates:
        templates = {}
        for features, vectors in self._vectors(recordings).items():
            codewords, _ = lbg(vectors, VectorQuantisation.string_codewords)
            templates[features] = {"vectors": vectors}
            templates[f"{features} string"] = {"vectors": codewords}
        return templates

    def score(self, references: Sequence[Templates], probes: Sequence[Templates]) -> np.ndarray:
        scores = []
        for features in self.features:
            codebooks = [reference[features] for reference in references]
            frames = [probe[features] for probe in probes]
            strings = [probe[f"{features} string"] for probe in probes]
            sums = VectorQuantisation(scoring="sum").score(codebooks, frames)
            means = sums / [len(template["vectors"]) for template in frames]
            scores += [sums, means, VectorQuantisation(scoring="string").score(codebooks, strings)]
        return np.array(scores)

    def _vectors(self, recordings: Sequence[Audio]) -> dict[str, np.ndarray]:
        """Each track and its deltas are computed together, and then serve alone too."""
        vectors = {}
        for both in (features for features in FEATURE_SETS if "+" in features):
            method = VectorQuantisation(both, rate=self.rate)
            vectors[both] = np.concatenate([method.frame_vectors(audio) for audio in recordings])
            vectors.update(zip(both.split("+"), np.hsplit(vectors[both], 2), strict=True))
        return {features: vectors[features] for features in self.features}


def reproduce_string_codebooks(design: Design, workers: Workers) -> Reproduction:
    # Upsampling other corpora would spend the predictor's poles on an empty band.
    rate = RATE if design.protocol == ADAPTED else _TIDIGITS_RATE
    grid = run_grid(design, Codebooks(rate), workers)
    tests = dict(zip(TESTS, design.tests, strict=True))
    tables = [
        _table(grid, number, tests[printed["digits"]], printed)
        for number, printed in enumerate(published(PAPER), 1)
    ]
    return Reproduction(PAPER, grid, tables)


def _table(grid: Grid, number: int, name: str, printed: dict[str, Any]) -> ResultTable:
    test, threshold, scoring = (
        grid.design.tests[name],
        Threshold(printed["threshold"]),
        printed["scoring"],
    )

    def rate(enrolment: str, features: str, threshold: Threshold) -> float | None:
        scores = grid.scores[name, enrolment, f"{features} {scoring}"]
        return equal_error_rate(test, scores, threshold)

    rows = {}
    for features, percents in printed["eer"].items():
        rows[features] = {
            enrolment: Figure(rate(enrolment, features, threshold), fraction(percent))
            for enrolment, percent in zip(test.enrolments, percents, strict=True)
        }
        if threshold is Threshold.ORACLE:
            rows[features] |= {
                f"Z-norm {at}": Figure(rate(enrolment, features, Threshold.COHORT))
                for at, enrolment in enumerate(test.enrolments, 1)
            }
    title = f"Table {number}. EER, {name}, {_SCORE_TITLES[scoring]}, {THRESHOLD_TITLES[threshold]}"
    return ResultTable(title, rows, printed.get("doubt"))
