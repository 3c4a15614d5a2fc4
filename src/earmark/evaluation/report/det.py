"""DET curves: misses against false accepts on probit axes, where normal scores give straight lines.

Colour alone is lost in print, so each curve also has its own dashes and bears its number.
"""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy.special import ndtri

from earmark.drawing import COLOURS, GREY, GRID, drawing
from earmark.evaluation import metrics
from earmark.evaluation.report.figures import percent
from earmark.evaluation.summary import ScoredTrials, Summary

_TICKS = np.array([0.0001, 0.001, 0.01, 0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80, 95]) / 100
_SPARSE_TICKS = np.array([0.001, 0.1, 1, 5, 20, 60, 95]) / 100
_INCHES_FOR_ALL_TICKS = 6
_MARK_INCHES = 0.2
_STEP = 0.004  # on a probit axis, less than a pixel
# In line widths. Their number has no factor in common with the colours', so pairs seldom recur.
_DASHES = ((), (4, 1.5), (1, 1.2), (6, 1.5, 1, 1.5), (10, 2), (3, 1.2, 1, 1.2, 1, 1.2))
_PNG_INCHES, _PNG_LINE_INCHES, _PNG_LINE_LETTERS = (7.6, 5.0), 0.22, 70


@dataclass(frozen=True, eq=False)
class DetCurve:
    """A method's look, and the (points, 2) of its curve that lie within the plot."""

    summary: Summary
    number: int
    points: np.ndarray

    @property
    def colour(self) -> str:
        return COLOURS[(self.number - 1) % len(COLOURS)]

    @property
    def dashes(self) -> tuple[float, ...]:
        return _DASHES[(self.number - 1) % len(_DASHES)]

    @property
    def absence(self) -> str:
        """Why there is nothing to draw, or "" if there is something."""
        if self.summary.eer == 0:
            return "no curve, because one threshold makes no errors"
        if len(self.points):
            return ""
        amount = "few" if self.summary.eer < 0.5 else "many"
        return f"no curve, because its errors are too {amount} for these axes"


class DetPlot:
    """Its axes reach as far as the trials can measure, and no further."""

    def __init__(self, runs: Sequence[ScoredTrials], summaries: Sequence[Summary]) -> None:
        least_far = np.clip(0.5 / max(each.nontargets for each in summaries), _TICKS[0], 0.01)
        least_miss = np.clip(0.5 / max(each.targets for each in summaries), 0.001, 0.01)
        most_far = np.clip(1.5 * max(each.eer for each in summaries), 0.45, 0.97)
        misses = [metrics.miss_at_far(run.curve, least_far) for run in runs]
        most_miss = np.clip(max(misses + [each.frr or 0 for each in summaries]), 0.4, 0.99)
        self._lowest = ndtri([least_far, least_miss]) - (0.08, 0)
        self._highest = np.add(ndtri([most_far, most_miss]), (0, 0.2))
        self.curves = [
            DetCurve(summary, number, self._visible(run.curve))
            for number, (run, summary) in enumerate(zip(runs, summaries, strict=True), 1)
        ]

    @property
    def has_verdicts(self) -> bool:
        return any(curve.summary.far is not None for curve in self.curves)

    @property
    def is_empty(self) -> bool:
        return not self.has_verdicts and all(curve.absence for curve in self.curves)

    def svg(self, inches: tuple[float, float]) -> bytes:
        """Without a legend, which a page sets as text that can wrap."""
        with drawing(image := io.BytesIO(), "svg", inches) as axes:
            self._draw(axes, inches[0])
        return image.getvalue()

    def png(self, title: str) -> bytes:
        labels = [textwrap.fill(self._label(curve), _PNG_LINE_LETTERS) for curve in self.curves]
        labels += ["at a method's own verdicts"] if self.has_verdicts else []
        title = textwrap.fill(title, _PNG_LINE_LETTERS, max_lines=3)
        width, height = _PNG_INCHES
        height += _PNG_LINE_INCHES * len("\n".join([title, *labels]).splitlines())
        with drawing(image := io.BytesIO(), "png", (width, height)) as axes:
            handles = [*self._draw(axes, width), Line2D([], [], color=GREY, marker="D", ls="")]
            axes.figure.legend(
                handles[: len(labels)],
                labels,
                loc="outside lower left",
                frameon=False,
                handlelength=4,
            )
            axes.set_title(title, loc="left")
        return image.getvalue()

    def _label(self, curve: DetCurve) -> str:
        number = f"{curve.number}. " if len(self.curves) > 1 else ""
        label = f"{number}{curve.summary.method}, EER {percent(curve.summary.eer)}"
        return f"{label}: {curve.absence}" if curve.absence else label

    def _visible(self, curve: metrics.Curve) -> np.ndarray:
        """Even steps along the curve, however many trials there are."""
        far, miss = ndtri(curve.far.clip(1e-9, 1 - 1e-9)), ndtri(curve.miss.clip(1e-9, 1 - 1e-9))
        along = miss - far
        steps = np.arange(along[0], along[-1], _STEP)
        points = np.column_stack([np.interp(steps, along, far), np.interp(steps, along, miss)])
        inside = ((points >= self._lowest) & (points <= self._highest)).all(axis=1)
        return np.compress(inside, points, axis=0)

    def _draw(self, axes: Axes, width_inches: float) -> list[Line2D]:
        lines, inset = [], (self._highest - self._lowest) * _MARK_INCHES / width_inches
        for curve in self.curves:
            lines += axes.plot(*curve.points.T, color=curve.colour, dashes=curve.dashes, lw=1.8)
            if len(self.curves) > 1 and len(curve.points):
                # Each number stands at its own share of the way, so that close curves' do not meet.
                at = len(curve.points) * curve.number // (len(self.curves) + 1)
                self._mark(axes, curve, curve.points[at], "o")
            if (summary := curve.summary).far is not None and summary.frr is not None:
                # A rate of zero lies at minus infinity, so it is drawn just inside the edge.
                point = ndtri([summary.far, summary.frr])
                point = np.where(point < self._lowest, self._lowest + inset, point)
                self._mark(axes, curve, np.minimum(point, self._highest), "D")
        ticks = _TICKS if width_inches >= _INCHES_FOR_ALL_TICKS else _SPARSE_TICKS
        axes.set_xticks(ndtri(ticks), [f"{100 * tick:g}" for tick in ticks])
        axes.set_yticks(ndtri(_TICKS), [f"{100 * tick:g}" for tick in _TICKS])
        axes.axline((0, 0), slope=1, color=GREY, linewidth=0.5)
        axes.set(xlabel="False accepts (%)", xlim=(self._lowest[0], self._highest[0]))
        axes.set(ylabel="Misses (%)", ylim=(self._lowest[1], self._highest[1]))
        axes.grid(color=GRID)
        return lines

    def _mark(self, axes: Axes, curve: DetCurve, point: np.ndarray, shape: str) -> None:
        far, miss = point
        numbered = len(self.curves) > 1
        face, size = ("white", 14) if numbered else (curve.colour, 8)
        axes.plot(
            far,
            miss,
            shape,
            color=curve.colour,
            mfc=face,
            ms=size,
            mew=1.5,
            zorder=3,
            clip_on=False,
        )
        if numbered:
            axes.text(
                far, miss, str(curve.number), ha="center", va="center_baseline", size=9, zorder=3
            )
