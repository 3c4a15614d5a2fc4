"""The string-codebook and sphericity papers' grids, and the evidence on their claims.

    python benchmarks/papers.py DATA [--jobs N]

DATA holds a folder with a `list.tsv` for each set. It writes benchmarks/results/papers.md.
"""

import argparse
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
OUTPUT = Path(__file__).parent / "results" / "papers.md"
PADDING_S = 3
KEYS = ["set", "paper", "probes", "enrolment", "variant", "scoring", "threshold"]

CODEBOOKS, SPHERICITY = {"paper": ["string-codebooks"]}, {"paper": ["sphericity"]}
FRAMES, STRING = CODEBOOKS | {"scoring": ["sum", "mean"]}, CODEBOOKS | {"scoring": ["string"]}
LPCS = {"variant": ["lpc", "lpc+dlpc"]}
SHORT, LONG = {"probes": ["short probes"]}, {"probes": ["long probes"]}
# Among which figures; and in which column, the value that should be better and the other.
CONTRASTS = {
    "Mean against sum": (CODEBOOKS, "scoring", "mean", "sum"),
    "String against mean: cepstra": (
        CODEBOOKS | {"variant": ["cc", "cc+dcc"]},
        "scoring",
        "string",
        "mean",
    ),
    "Mean against string: LPCs, short probes": (
        CODEBOOKS | LPCS | SHORT,
        "scoring",
        "mean",
        "string",
    ),
    "Mean against string: LPCs, long probes": (
        CODEBOOKS | LPCS | LONG,
        "scoring",
        "mean",
        "string",
    ),
    "With deltas against without: string": (STRING, "variant", "cc+dcc", "cc"),
    "Without deltas against with: sum, mean": (FRAMES, "variant", "cc", "cc+dcc"),
    "Cepstra against LPCs": (CODEBOOKS, "variant", "cc", "lpc"),
    "Oracle against one threshold: VQ": (CODEBOOKS, "threshold", "oracle", "global"),
    "Z-norm against one threshold: VQ": (CODEBOOKS, "threshold", "cohort", "global"),
    "Oracle against one threshold: sphericity": (SPHERICITY, "threshold", "oracle", "global"),
    "Z-norm against one threshold: sphericity": (SPHERICITY, "threshold", "cohort", "global"),
    "Long against short probes: VQ": (CODEBOOKS, "probes", "long probes", "short probes"),
    "Whole against half probes: sphericity": (SPHERICITY, "probes", "whole probes", "half probes"),
    "Cbk 4 against Cbk 1": (CODEBOOKS, "enrolment", "Cbk 4", "Cbk 1"),
    "Whole against 10 s enrolment: sphericity": (
        *(SPHERICITY, "enrolment"),
        *("enrolled on up to 60 s", "enrolled on up to 10 s"),
    ),
    "CMS against baseline": (SPHERICITY, "variant", "CMS", "baseline"),
    "CMS + ZeroMean against CMS": (SPHERICITY, "variant", "CMS + ZeroMean", "CMS"),
}


def measure(data, sets, workers):
    """Every EER in per cent, and a row on each run's trials."""
    rows, runs = [], []
    for name, paper in product(sets, ("string-codebooks", "sphericity")):
        grid = reproduce(paper, read_corpus(data / name / "list.tsv"), workers=workers).grid
        trials = next(iter(grid.design.tests.values())).trials
        counts = trials.targets, trials.nontargets, len(grid.no_template)
        lengths = ", ".join(f"{label} {seconds:.1f} s" for label, seconds in grid.seconds.items())
        runs.append([name, paper, *(f"{count:,}" for count in counts), lengths])
        rows += figures(name, paper, grid)
        if paper == "string-codebooks":
            padded = run_grid(with_silence(grid.design), Codebooks(features=("cc+dcc",)), workers)
            rows += figures(name, "silence", padded)
    return pl.DataFrame(rows, [*KEYS, "eer"], orient="row"), runs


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


def render(frame, runs):
    by_set = {
        name: among(frame, {"set": [name]}) for name in frame["set"].unique(maintain_order=True)
    }
    yield "# The papers' results\n"
    yield (
        "Equal error rates in per cent, written by `python benchmarks/papers.py DATA`.\n"
        "[The papers](../../docs/papers.md) defines the words and the experiments.\n"
    )
    yield markdown(["set", "paper", "targets", "non-targets", "no template", "lengths"], runs)
    yield "## Contrasts\n"
    yield (
        "Each cell gives the mean of the first condition / of the second, over all pairs of\n"
        "figures that differ in that alone, and the pairs in which the first is lower. The pairs\n"
        "share their trials, so the counts show consistency and are no test of significance.\n"
    )
    rows = [
        [label, *(contrast(own, *terms) for own in by_set.values())]
        for label, terms in CONTRASTS.items()
    ]
    yield markdown(["contrast", *by_set], rows)
    if {"libri", "room"} <= by_set.keys():
        rows = [
            [*paper["paper"], contrast(frame, paper, "set", "libri", "room")]
            for paper in (CODEBOOKS, SPHERICITY)
        ]
        yield markdown(["paper", "libri against room"], rows)
    yield "## Silence\n"
    yield (
        f"Long probes as recorded / with up to {PADDING_S} s of quiet noise at each end, for\n"
        "`cc+dcc`, Cbk 4 and one threshold.\n"
    )
    best = {"enrolment": ["Cbk 4"], "variant": ["cc+dcc"], "threshold": ["global"]}
    silence = among(frame, best | {"probes": ["long probes", "padded probes"]})
    yield pivot(silence, ["set"], "scoring")
    yield "## Sphericity\n\nEach cell is `global` / `oracle` / `cohort`.\n"
    yield pivot(among(frame, SPHERICITY), ["set", "probes", "enrolment"], "variant")
    for name, own in by_set.items():
        yield f"## String codebooks on `{name}`\n\nEach cell is Cbk 1 / 2 / 3 / 4.\n"
        ordered = among(own, CODEBOOKS).sort(
            pl.col("probes") == "long probes",
            pl.col("threshold").cast(pl.Enum([each.value for each in Threshold])),
            pl.col("scoring").cast(pl.Enum(SCORINGS)),
            maintain_order=True,
        )
        yield pivot(ordered, ["probes", "threshold", "scoring"], "variant")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--set", action="append", help=f"by default, {', '.join(SETS)}")
    parser.add_argument("--output", type=Path, default=OUTPUT)
    arguments = parser.parse_args()
    measured = measure(arguments.data, arguments.set or SETS, Workers(arguments.jobs))
    arguments.output.write_text("\n".join(render(*measured)), "utf-8")
