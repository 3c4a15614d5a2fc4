"""`earmark reproduce`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli import options
from earmark.cli.output import report, table
from earmark.cli.progress import note_some, workers_with_bar

if TYPE_CHECKING:
    from earmark.evaluation.papers.results import Figure, Reproduction

app = typer.Typer()


@app.command()
def reproduce(
    paper: Annotated[
        str,
        typer.Argument(
            help="string-codebooks or sphericity; or a protocol: tidigits, m2vts, xm2vts, locomic."
        ),
    ],
    corpus: Annotated[
        Path, typer.Argument(help="The paper's corpus, or any list or folder for an adaptation.")
    ],
    channel: options.Channel = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Run a paper's experiments, and print its tables with the published figures beside ours."""
    from earmark.evaluation import papers
    from earmark.evaluation.readers import read_corpus

    recordings = read_corpus(corpus, channel=channel)
    note_some("Skipped, as no speaker's recordings", recordings.skipped)
    with workers_with_bar(jobs, cluster) as workers:
        result = papers.reproduce(paper, recordings, workers=workers)
    note_some("Recordings with no template", result.grid.no_template)
    report(as_json, result.to_dict() | {"skipped": list(recordings.skipped)}, *_lines(result))


def _lines(result: "Reproduction") -> Iterator[str]:
    design, seconds = result.grid.design, result.grid.seconds
    yield f"Paper: {result.paper}. Protocol: {design.protocol}."
    yield from design.notes
    yield "Figures are per cent, with the published ones in brackets."
    yield ""
    trials = {
        name: (f"{test.trials.targets:,}", f"{test.trials.nontargets:,}")
        for name, test in design.tests.items()
    }
    lengths = [
        (name, f"{mean:.1f} s", *trials.get(name, ("", ""))) for name, mean in seconds.items()
    ]
    yield from table([("", "mean length", "targets", "non-targets"), *lengths])
    for each in result.tables:
        columns = next(iter(each.rows.values()))
        rows = [(name, *map(_cell, row.values())) for name, row in each.rows.items()]
        yield from ("", each.title, *table([("", *columns), *rows]))
        if each.doubt:
            yield each.doubt


def _cell(figure: "Figure") -> str:
    ours = "   -" if figure.ours is None else f"{100 * figure.ours:4.1f}"
    if figure.published is None:
        return ours
    return f"{ours} ({round(100 * figure.published, 2)})"
