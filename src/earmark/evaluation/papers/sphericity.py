"""The sphericity paper's grid: the baseline, CMS, and CMS with ZeroMean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.audio import RATE, Audio
from earmark.evaluation.papers.design import Design, TrialSet
from earmark.evaluation.papers.grid import Grid, Templates, run_grid
from earmark.evaluation.papers.results import Figure, Reproduction, ResultTable, fraction, published
from earmark.evaluation.papers.sphericity_protocols import LAUSANNE
from earmark.evaluation.papers.thresholds import (
    THRESHOLD_TITLES,
    Threshold,
    equal_error_rate,
    half_total_error_rate,
)
from earmark.evaluation.workers import Workers
from earmark.features.activity import trim_silence
from earmark.methods import Sphericity

PAPER = "sphericity"

_XM2VTS_RATE = 8_000
_SWITCHES = {"baseline": (False, False), "CMS": (True, False), "CMS + ZeroMean": (True, True)}
_TUNED_TITLES = {
    Threshold.GLOBAL: "one threshold",
    Threshold.ORACLE: "per-speaker thresholds",
    Threshold.COHORT: "Z-norm",
}


@dataclass(frozen=True)
class Covariances:
    """Silence is removed at `rate`, and the features are made at `method_rate`."""

    method_rate: int = RATE
    rate: int = RATE
    names: tuple[str, ...] = tuple(_SWITCHES)

    def prepare(self, recording: Audio) -> Audio:
        return trim_silence(recording).resampled(self.method_rate)

    def reference(self, recordings: Sequence[Audio]) -> Templates:
        return {name: self._method(name).reference(recordings) for name in self.names}

    def probe(self, recordings: Sequence[Audio]) -> Templates:
        return self.reference(recordings)

    def score(self, references: Sequence[Templates], probes: Sequence[Templates]) -> np.ndarray:
        return np.array(
            [
                self._method(name).score([r[name] for r in references], [p[name] for p in probes])
                for name in self.names
            ]
        )

    def _method(self, name: str) -> Sphericity:
        cms, zero_mean = _SWITCHES[name]
        return Sphericity(cms=cms, zero_mean=zero_mean, rate=self.method_rate)


def reproduce_sphericity(design: Design, workers: Workers) -> Reproduction:
    lausanne = design.protocol == "xm2vts"
    grid = run_grid(design, Covariances(_XM2VTS_RATE if lausanne else RATE), workers)
    printed = published(PAPER).get(design.protocol, {})
    tables = [_eer_table(grid, threshold, printed.get(threshold, {})) for threshold in Threshold]
    return Reproduction(PAPER, grid, [*tables, _hter_table(grid)] if lausanne else tables)


def _eer_table(
    grid: Grid, threshold: Threshold, printed: Mapping[str, Mapping[str, float]]
) -> ResultTable:
    rows: dict[str, dict[str, Figure]] = {}
    for (name, enrolment, variant), scores in grid.scores.items():
        row = f"{name}, {enrolment}"
        rows.setdefault(row, {})[variant] = Figure(
            equal_error_rate(grid.design.tests[name], scores, threshold),
            fraction(printed.get(row, {}).get(variant)),
        )
    return ResultTable(f"EER, {THRESHOLD_TITLES[threshold]}", rows)


def _hter_table(grid: Grid) -> ResultTable:
    """The Lausanne protocol proper, which the paper does not report."""

    def part(name: str, variant: str) -> tuple[TrialSet, np.ndarray]:
        test = grid.design.tests[name]
        (enrolment,) = test.enrolments
        return test, grid.scores[name, enrolment, variant]

    rows = {
        f"test {configuration}, {title}": {
            variant: Figure(
                half_total_error_rate(
                    part(f"evaluation {configuration}", variant),
                    part(f"test {configuration}", variant),
                    threshold,
                )
            )
            for variant in _SWITCHES
        }
        for configuration in LAUSANNE
        for threshold, title in _TUNED_TITLES.items()
    }
    return ResultTable("HTER, with thresholds set on the evaluation part", rows)
