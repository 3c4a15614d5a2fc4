"""Both papers' grids on an4, libri and room, and the evidence on their claims, as Markdown.

    python benchmarks/papers.py DATA [--jobs N]

DATA holds a folder with a `list.tsv` for each set. The output is the tables of docs/papers.md.
"""

import argparse
import os
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import polars as pl

from earmark.evaluation.papers import reproduce
from earmark.evaluation.papers.grid import run_grid
from earmark.evaluation.papers.string_codebooks import Codebooks
from earmark.evaluation.papers.thresholds import Threshold, equal_error_rate
from earmark.evaluation.readers import read_corpus
from earmark.evaluation.workers import Workers
from earmark.methods.vq import SCORINGS

SETS = ("an4", "libri", "room")
PADDING_S = 3
KEYS = ["set", "paper", "probes", "enrolment", "variant", "scoring", "threshold"]

FIRST, SECOND = {"paper": ["string-codebooks"]}, {"paper": ["sphericity"]}
FRAMES, STRING = FIRST | {"scoring": ["sum", "mean"]}, FIRST | {"scoring": ["string"]}
LPCS = {"variant": ["lpc", "lpc+dlpc"]}
SHORT, LONG = {"probes": ["short probes"]}, {"probes": ["long probes"]}
# Among which figures; and in which column, the value that should be better and the other.
CONTRASTS = {
    "Mean against sum": (FIRST, "scoring", "mean", "sum"),
    "String against mean: cepstra": (
        FIRST | {"variant": ["cc", "cc+dcc"]},
        "scoring",
        "string",
        "mean",
    ),
    "Mean against string: LPCs, short probes": (FIRST | LPCS | SHORT, "scoring", "mean", "string"),
    "Mean against string: LPCs, long probes": (FIRST | LPCS | LONG, "scoring", "mean", "string"),
    "With deltas against without: string": (STRING, "variant", "cc+dcc", "cc"),
    "Without deltas against with: sum, mean": (FRAMES, "variant", "cc", "cc+dcc"),
    "Cepstra against LPCs": (FIRST, "variant", "cc", "lpc"),
    "Oracle against one threshold: VQ": (FIRST, "threshold", "oracle", "global"),
    "Z-norm against one threshold: VQ": (FIRST, "threshold", "cohort", "global"),
    "Oracle against one threshold: sphericity": (SECOND, "threshold", "oracle", "global"),
    "Z-norm against one threshold: sphericity": (SECOND, "threshold", "cohort", "global"),
    "Long against short probes: VQ": (FIRST, "probes", "long probes", "short probes"),
    "Whole against half probes: sphericity": (SECOND, "probes", "whole probes", "half probes"),
    "Cbk 4 against Cbk 1": (FIRST, "enrolment", "Cbk 4", "Cbk 1"),
    "Whole against 10 s enrolment: sphericity": (
        *(SECOND, "enrolment"),
        *("enrolled on up to 60 s", "enrolled on up to 10 s"),
    ),
    "CMS against baseline": (SECOND, "variant", "CMS", "baseline"),
    "CMS + ZeroMean against CMS": (SECOND, "variant", "CMS + ZeroMean", "CMS"),
}


def measure(data, workers):
    """Every EER in per cent, and a line on each run."""
    rows, lines = [], []
    for name, paper in product(SETS, ("string-codebooks", "sphericity")):
        began, cpu_began = time.perf_counter(), sum(os.times()[:4])
        grid = reproduce(paper, read_corpus(data / name / "list.tsv"), workers=workers).grid
        wall_s, cpu_s = time.perf_counter() - began, sum(os.times()[:4]) - cpu_began
        trials = next(iter(grid.design.tests.values())).trials
        lengths = ", ".join(f"{label} {seconds:.1f} s" for label, seconds in grid.seconds.items())
        lines.append(
            f"{name}, {paper}: {wall_s:.0f} s, {cpu_s:.0f} s of CPU; {trials.targets} targets and "
            f"{trials.nontargets} non-targets; {len(grid.no_template)} without template; {lengths}"
        )
        rows += figures(name, paper, grid)
        if paper == "string-codebooks":
            padded = run_grid(with_silence(grid.design), Codebooks(features=("cc+dcc",)), workers)
            rows += figures(name, "silence", padded)
    return pl.DataFrame(rows, [*KEYS, "eer"], orient="row"), lines


def figures(name, paper, grid):
    for ((probes, enrolment, variant), scores), threshold in product(
        grid.scores.items(), Threshold
    ):
        features, scoring = (variant, "") if paper == "sphericity" else variant.split()
        eer = equal_error_rate(grid.design.tests[probes], scores, threshold)
        yield name, paper, probes, enrolment, features, scoring, threshold.value, 100 * eer


def with_silence(design):
    """The long probes with quiet noise at each end, against the largest codebook."""
    test = design.tests["long probes"]
    probes = [replace(take, cut=replace(take.cut, padding_s=PADDING_S)) for take in test.probes]
    padded = replace(test, enrolments={"Cbk 4": test.enrolments["Cbk 4"]}, probes=probes)
    return replace(design, tests={"padded probes": padded})


def among(frame, conditions):
    return frame.filter(pl.col(column).is_in(values) for column, values in conditions.items())


def pivot(frame, rows, columns):
    """Each cell holds, in order, the figures that `rows` and `columns` do not tell apart."""
    cells = frame.group_by(*rows, columns, maintain_order=True).agg(
        pl.col("eer").round(1).cast(pl.String).str.join(" / ")
    )
    wide = cells.pivot(columns, index=rows, values="eer")
    return markdown(wide.columns, wide.rows())


def contrast(frame, conditions, column, better, worse):
    """Both means, and in how many pairs of cells that differ in `column` alone the first wins."""
    first, second = (among(frame, conditions | {column: [value]}) for value in (better, worse))
    pairs = first.join(second, on=[key for key in KEYS if key != column])
    wins = (pairs["eer"] < pairs["eer_right"]).sum()
    return f"{pairs['eer'].mean():.1f} / {pairs['eer_right'].mean():.1f} ({wins} of {len(pairs)})"


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"


def render(frame):
    by_set = {name: among(frame, {"set": [name]}) for name in SETS}
    for name, own in by_set.items():
        yield f"String codebooks, {name}: Cbk 1 / 2 / 3 / 4\n"
        ordered = among(own, FIRST).sort(
            pl.col("probes") == "long probes",
            pl.col("threshold").cast(pl.Enum([each.value for each in Threshold])),
            pl.col("scoring").cast(pl.Enum(SCORINGS)),
            maintain_order=True,
        )
        yield pivot(ordered, ["probes", "threshold", "scoring"], "variant")
    yield "Sphericity: global / oracle / cohort\n"
    yield pivot(among(frame, SECOND), ["set", "probes", "enrolment"], "variant")
    yield "Silence: as recorded / padded\n"
    best = {"enrolment": ["Cbk 4"], "variant": ["cc+dcc"], "threshold": ["global"]}
    silence = among(frame, best | {"probes": ["long probes", "padded probes"]})
    yield pivot(silence, ["set"], "scoring")
    yield "Contrasts\n"
    rows = [
        [label, *(contrast(own, *terms) for own in by_set.values())]
        for label, terms in CONTRASTS.items()
    ]
    yield markdown(["contrast", *SETS], rows)
    for paper in (FIRST, SECOND):
        yield f"libri against room, {paper['paper'][0]}: " + contrast(
            frame, paper, "set", "libri", "room"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    measured, runs = measure(arguments.data, Workers(arguments.jobs))
    print(*render(measured), "", *runs, sep="\n")
