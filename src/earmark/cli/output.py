"""All that the command prints. Text goes out as text, whoever wrote it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

import typer

# Controls, line separators, direction overrides, and the undecodable bytes of file names.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: object) -> str:
    """One line, in which whatever a terminal would act on is spelt out instead."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(*lines: object) -> None:
    """Results, on standard output. Each argument is one line."""
    typer.echo("\n".join(map(visible, lines)))


def note(line: object) -> None:
    """Warnings and progress, on standard error."""
    typer.echo(visible(line), err=True)


def print_json(document: Mapping[str, Any]) -> None:
    typer.echo(json.dumps(document, allow_nan=False))


def report(as_json: bool, document: Mapping[str, Any], *lines: object) -> None:
    """A command's one result: the document for programs, or the lines for people."""
    if as_json:
        print_json(document)
    else:
        say(*lines)


def table(rows: Iterable[Sequence[object]]) -> list[str]:
    """Lines in aligned columns, for `say` or `report`. A heading is just the first row."""
    from rich.cells import cell_len

    cells = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def when(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC" if time else "never"


def lock(seconds: int) -> str:
    return f"for {timedelta(seconds=seconds)} more" if seconds else "no"
