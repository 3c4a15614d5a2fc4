"""How the scores of impostors and of true claims are spread."""

import io
from typing import Any

import numpy as np

from earmark.drawing import COLOURS, GREY, drawing
from earmark.evaluation import metrics
from earmark.evaluation.summary import ScoredTrials

_BINS = 60
_LEGEND_INCHES = 1.8
# One is filled and the other hatched, so that they differ in grey too.
_LOOKS: tuple[dict[str, Any], ...] = (
    {"label": "impostors", "color": COLOURS[1], "fill": True, "alpha": 0.55},
    {"label": "true claims", "color": COLOURS[0], "hatch": "////"},
)


def distribution_plot(run: ScoredTrials, inches: tuple[float, float]) -> bytes:
    """Each kind of trial's scores as shares of that kind, so that both show however few."""
    image = io.BytesIO()
    with drawing(image, "svg", inches) as axes:
        scored = np.isfinite(run.scores)
        kinds = [run.scores[scored & kind] for kind in (~run.targets, run.targets)]
        ends = [np.quantile(scores, [0.001, 0.999]) for scores in kinds if len(scores)]
        edges = np.histogram_bin_edges(np.ravel(ends), _BINS)
        for scores, look in zip(kinds, _LOOKS, strict=True):
            counts = np.histogram(scores.clip(edges[0], edges[-1]), edges)[0]
            shares = 100 * counts / max(len(scores), 1)
            axes.stairs(shares, edges, **look)
        if np.isfinite(threshold := metrics.eer_threshold(run.curve)):
            axes.axvline(threshold, color=GREY, ls="--", label=f"equal errors at {threshold:.3g}")
        axes.set(xlabel="Score", ylabel="Share of its kind (%)")
        axes.figure.legend(
            loc="outside upper center", ncols=int(inches[0] // _LEGEND_INCHES), frameon=False
        )
    return image.getvalue()
