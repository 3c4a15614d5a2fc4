"""Names and files on the command line."""

import sys
from collections.abc import Sequence
from typing import Annotated, BinaryIO

import typer

from earmark.errors import UsageError

Name = Annotated[str, typer.Argument(metavar="NAME", help="The speaker, in any script.")]
Recording = Annotated[
    str, typer.Argument(metavar="AUDIO", help="A file in any common format; - for standard input.")
]


def sources(paths: Sequence[str]) -> list[str | BinaryIO]:
    """The paths, with standard input for `-`."""
    if paths.count("-") > 1:
        raise UsageError("standard input (-) can be read only once")
    if "-" in paths and sys.stdin.isatty():
        raise UsageError("standard input (-) is the terminal: pipe a file into it")
    return [sys.stdin.buffer if path == "-" else path for path in paths]
