"""DET curves and score distributions, as SVG or PNG."""

import io
from collections.abc import Sequence
from itertools import cycle
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy.special import ndtri

from earmark.drawing import COLOURS, GREY, GRID, drawing
from earmark.evaluation import metrics
from earmark.evaluation.report.figures import percent
from earmark.evaluation.summary import ScoredTrials, Summary

_TICKS = np.array([0.0001, 0.001, 0.01, 0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80, 95]) / 100
_STEP = 0.004  # on a probit axis, less than a pixel
_BINS = 60


def det_plot(
    runs: Sequence[ScoredTrials],
    summaries: Sequence[Summary],
    *,
    form: Literal["svg", "png"] = "svg",
    title: str = "",
) -> bytes:
    """Misses against false accepts on probit axes, where normal scores give straight lines."""
    image = io.BytesIO()
    with drawing(image, form, (7.6, 5.4)) as axes:
        entries = []
        for run, summary, colour in zip(runs, summaries, cycle(COLOURS)):
            far, miss = _probit(run.curve.far), _probit(run.curve.miss)
            visible = np.diff((miss - far) // _STEP, prepend=np.inf) != 0
            visible[:-1] |= visible[1:]
            (line,) = axes.plot(far[visible], miss[visible], color=colour, linewidth=1.8)
            entries.append((line, f"{summary.method}, EER {percent(summary.eer)}"))
            if summary.far is not None and summary.frr is not None:
                # No false accept at all lies at minus infinity, so it is drawn at the edge.
                point = _probit(np.array([max(summary.far, _least_far(summaries)), summary.frr]))
                axes.plot(
                    *point, "o", color=colour, markeredgecolor="white", markersize=9, zorder=3
                )
        if any(summary.far is not None for summary in summaries):
            entries.append((Line2D([], [], color=GREY, marker="o", ls=""), "at its own verdicts"))
        _frame_det(axes, runs, summaries)
        axes.legend(*zip(*entries, strict=True), loc="upper right", edgecolor="none")
        axes.set_title(title, loc="left")
    return image.getvalue()


def distribution_plot(run: ScoredTrials) -> bytes:
    """Each kind of trial's scores as shares of that kind, so that both show however few."""
    image = io.BytesIO()
    with drawing(image, "svg", (7.6, 2.7)) as axes:
        scored = np.isfinite(run.scores)
        kinds = [run.scores[scored & kind] for kind in (~run.targets, run.targets)]
        ends = [np.quantile(scores, [0.001, 0.999]) for scores in kinds if len(scores)]
        edges = np.histogram_bin_edges(np.ravel(ends), _BINS)
        for scores, label, colour in zip(
            kinds, ("impostors", "true claims"), COLOURS[1::-1], strict=True
        ):
            counts = np.histogram(scores.clip(edges[0], edges[-1]), edges)[0]
            shares = 100 * counts / max(len(scores), 1)
            axes.stairs(shares, edges, fill=True, alpha=0.55, color=colour, label=label)
        if np.isfinite(threshold := metrics.eer_threshold(run.curve)):
            axes.axvline(threshold, color=GREY, ls="--", label=f"equal errors at {threshold:.3g}")
        axes.set(xlabel="Score", ylabel="Trials of that kind (%)")
        axes.legend(edgecolor="none")
    return image.getvalue()


def _probit(rates: np.ndarray) -> np.ndarray:
    return np.asarray(ndtri(rates.clip(1e-9, 1 - 1e-9)))


def _least_far(summaries: Sequence[Summary]) -> float:
    return min(max(0.5 / max(summary.nontargets for summary in summaries), _TICKS[0]), 0.01)


def _frame_det(axes: Axes, runs: Sequence[ScoredTrials], summaries: Sequence[Summary]) -> None:
    """Axes that reach as far as the trials can measure, and no further."""
    least_far = _least_far(summaries)
    least_miss = np.clip(0.5 / max(summary.targets for summary in summaries), 0.001, 0.01)
    worst = max(
        max(metrics.miss_at_far(run.curve, least_far), summary.frr or 0)
        for run, summary in zip(runs, summaries, strict=True)
    )
    most_far = np.clip(1.5 * max(summary.eer for summary in summaries), 0.45, 0.97)
    labels = [f"{100 * tick:g}" for tick in _TICKS]
    axes.set_xticks(ndtri(_TICKS), labels)
    axes.set_yticks(ndtri(_TICKS), labels)
    axes.set_xlim(ndtri(least_far) - 0.08, ndtri(most_far))
    axes.set_ylim(ndtri(least_miss), ndtri(np.clip(worst, 0.4, 0.99)) + 0.2)
    axes.axline((0, 0), slope=1, color=GREY, linewidth=0.7, ls=":")
    axes.set(xlabel="False accepts (%)", ylabel="Misses (%)")
    axes.grid(color=GRID)
