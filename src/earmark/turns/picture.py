"""A timeline as a picture: a row for each voice, and a bar for each turn."""

import io
from html import escape
from itertools import cycle

from matplotlib.ticker import FixedLocator, FuncFormatter

from earmark.drawing import COLOURS, GREY, GRID, drawing
from earmark.speech import Turn
from earmark.turns.timeline import Timeline, clock

_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MOST_TICKS = 10
_LONGEST_LABEL = 32
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Earmark: who speaks when in {title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: auto; padding: 1rem }}
h1, td {{ overflow-wrap: anywhere }}
svg {{ width: 100%; height: auto }}
th, td {{ text-align: left; padding: .2rem 2rem .2rem 0; font-variant-numeric: tabular-nums }}
</style>
<h1>Who speaks when in {title}</h1>
<div role="img" aria-label="The turns of the table below, along a line of time">{picture}</div>
<table>
<tr><th>From</th><th>To</th><th>Who</th></tr>
{rows}
</table>
</html>
"""


def plot(timeline: Timeline, form: str, title: str = "") -> bytes:
    """In a `form` that Matplotlib writes. Voices without a name are grey, if any has one."""
    by_voice: dict[int, list[Turn]] = {}
    for turn in timeline.turns:
        by_voice.setdefault(turn.voice, []).append(turn)
    any_named, colours = any(turn.name for turn in timeline.turns), cycle(COLOURS)
    with drawing(image := io.BytesIO(), form, (9, 1.1 + 0.4 * max(len(by_voice), 1))) as axes:
        for row, own in enumerate(by_voice.values()):
            spans = [(turn.start_s, turn.end_s - turn.start_s) for turn in own]
            colour = GREY if any_named and not own[0].name else next(colours)
            axes.broken_barh(spans, (row - 0.3, 0.6), facecolor=colour, zorder=2)
        labels = [_shortened(own[0].label) for own in by_voice.values()]
        axes.set_yticks(range(len(labels)), labels)
        axes.set(xlim=(0, max(timeline.duration_s, 1)), ylim=(max(len(labels), 1) - 0.5, -0.5))
        steps_s = (step for step in _TICK_STEPS_S if timeline.duration_s <= _MOST_TICKS * step)
        ticks = range(0, int(timeline.duration_s) + 1, next(steps_s, _TICK_STEPS_S[-1]))
        axes.xaxis.set_major_locator(FixedLocator(ticks))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: clock(seconds)[:-2]))
        axes.grid(axis="x", color=GRID)
        axes.set_title(title, loc="left")
    return image.getvalue()


def page(timeline: Timeline, title: str) -> bytes:
    """HTML that needs no other file."""
    svg = plot(timeline, "svg").decode()
    rows = (
        f"<tr><td>{clock(t.start_s)}</td><td>{clock(t.end_s)}</td><td>{escape(t.label)}</td></tr>"
        for t in timeline.turns
    )
    parts = {"title": escape(title), "picture": svg[svg.index("<svg") :], "rows": "\n".join(rows)}
    return _PAGE.format(**parts).encode(errors="replace")


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
