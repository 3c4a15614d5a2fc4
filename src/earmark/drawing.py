"""What all of Earmark's pictures share. Matplotlib loads slowly, so import this when drawing."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
GREY, GRID = "#66707a", "#e4e7ea"


@contextmanager
def drawing(image: io.BytesIO, form: str, inches: tuple[float, float]) -> Iterator[Axes]:
    with (
        rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "earmark"}),
        warnings.catch_warnings(),
    ):
        # In SVG the browser draws the text, with fonts for any script.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=inches, layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        yield axes
        figure.savefig(image, format=form, dpi=150, metadata={"Date": None})
