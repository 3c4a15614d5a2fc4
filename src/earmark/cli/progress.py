"""What the commands that work through many recordings share: a bar, a cache, their losses."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.output import note

if TYPE_CHECKING:
    from earmark.evaluation.workers import Workers

Cache = Annotated[
    Path | None,
    typer.Option(
        "--cache", metavar="FOLDER", help="Keep templates here, so that a later run can resume."
    ),
]

_LISTED = 10


@contextmanager
def workers_with_bar(jobs: int | None, cluster: str | None) -> Iterator["Workers"]:
    from earmark.evaluation.workers import Workers

    # A lost scheduler is reported in one line, without Dask's own traceback.
    logging.getLogger("distributed.client").disabled = True
    with progress_bar() as progress:
        yield Workers(jobs, cluster, progress)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """What to call with the steps done and their total. It is drawn on a terminal only."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Listening", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def note_some(heading: str, items: Sequence[object]) -> None:
    """Count the items and show the first few. The JSON has them all."""
    if items:
        note(f"{heading}: {len(items):,}")
        for item in items[:_LISTED]:
            note(f"  {item}")
        if len(items) > _LISTED:
            note(f"  and {len(items) - _LISTED:,} more, which --json lists")
