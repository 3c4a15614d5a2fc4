"""The one reader of lists, trial files and score files, as people save them."""

import csv
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from earmark.errors import FormatError
from earmark.tables.blocks import LINE, MAX_LINE_BYTES, read_blocks, read_rows
from earmark.tables.layout import LABELS, PAIRS, Layout, find_layout

MAX_COLUMNS = 256

_HEAD_LINES = 200


@dataclass(frozen=True, eq=False)
class Table:
    """Cells as trimmed text, "" where empty, with the line of the file that each row came from.

    A header's names are in lower case, with `_` for spaces and hyphens. Without a header the
    columns are "1", "2" and so on, and `title` holds the lines that were passed over.
    """

    path: Path
    frame: pl.DataFrame
    lines: np.ndarray
    headed: bool
    title: tuple[str, ...] = ()

    def __len__(self) -> int:
        return self.frame.height

    @property
    def columns(self) -> list[str]:
        return self.frame.columns

    def error(self, row: int, cause: str) -> FormatError:
        return FormatError(f"{self.path}, line {self.lines[row]}: {cause}")

    def refuse(self, wrong: pl.Series, column: str, cause: str) -> None:
        """Raise for the first of the flagged rows, if any, quoting its cell."""
        if wrong.any():
            rows = wrong.arg_true()
            more = f" (and {len(rows) - 1:,} more like it)" if len(rows) > 1 else ""
            cell = self.frame[column][rows[0]][:80]
            found = f"{cell!r} in column {column} {cause}" if cell else f"column {column} is empty"
            raise self.error(rows[0], found + more)

    def text(self, column: str) -> pl.Series:
        return self.frame[column].cast(pl.String)

    def codes(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """The distinct values, sorted and in Unicode NFC, and each row's number among them."""
        cells = self.frame[column].cast(pl.Categorical)
        distinct = cells.unique()
        normal = distinct.cast(pl.String).str.normalize("NFC")
        order = normal.arg_sort()
        normal, stored = normal[order], distinct.to_physical()[order].to_numpy()
        numbers = np.zeros(stored.max() + 1, np.int32)
        numbers[stored] = normal.rle_id().to_numpy()
        values = normal.filter(normal.ne_missing(normal.shift())).to_numpy()
        return values, numbers[cells.to_physical().to_numpy()]

    def numbers(self, column: str) -> np.ndarray:
        """Floats, written with decimal points or with decimal commas. NaN is refused."""
        cells = self.text(column)
        values = cells.cast(pl.Float64, strict=False)
        if values.has_nulls():
            if cells.str.contains(".", literal=True).any():
                commas = cells.str.contains(",", literal=True)
                self.refuse(commas, column, "is ambiguous: the column has both points and commas")
            plain = cells.str.replace_many([",", "\N{MINUS SIGN}"], [".", "-"])
            values = plain.cast(pl.Float64, strict=False)
        self.refuse(values.is_nan().fill_null(True), column, "is not a number")
        return values.to_numpy()

    def choices(self, column: str, meanings: Mapping[str, Any], expected: str) -> np.ndarray:
        """What each cell means, in any letter case; `expected` words the message for the rest."""
        values, codes = self.codes(column)
        words = [value.casefold() for value in values]
        unknown = np.array([word not in meanings for word in words])
        self.refuse(pl.Series(unknown[codes]), column, f"is not {expected}")
        return np.asarray(np.array([meanings[word] for word in words])[codes])

    def labels(self, column: str) -> np.ndarray:
        """Flags that are true for target trials."""
        return self.choices(column, LABELS, "a label such as target and nontarget, or 1 and 0")


def read_table(path: Path, *, header: Collection[str] = (), pairs: bool = False) -> Table:
    """Read UTF-8 text, gzipped or not, split by tabs, semicolons, commas or spaces.

    `header` holds the names by which a header is known; a file may have none. With `pairs`, a line
    is a key and then all the rest, as in Kaldi's `wav.scp`.
    """
    try:
        blocks = read_blocks(path)
        first = next(blocks, b"")
        head = [line.decode() for line in first.split(b"\n", _HEAD_LINES)[:_HEAD_LINES]]
        if any(len(line) > MAX_LINE_BYTES or "\0" in line for line in head):
            raise FormatError(f"{path}: not a table in UTF-8 text")
        layout = PAIRS if pairs else find_layout(head, header)
        _check_names(path, layout)
        body = b"".join(first.split(b"\n", layout.start)[layout.start :])
        frame = read_rows(path, chain([body], blocks), layout)
    except UnicodeDecodeError:
        raise FormatError(
            f"{path}: not UTF-8 text; save it as UTF-8, such as 'CSV UTF-8'"
        ) from None
    except csv.Error as error:
        raise FormatError(f"{path}: not a table: {error}") from None
    if frame.is_empty():
        raise FormatError(f"{path}: there are no rows")
    return Table(path, frame.drop(LINE), frame[LINE].to_numpy(), layout.headed, layout.title)


def _check_names(path: Path, layout: Layout) -> None:
    names = [name for name in layout.names if name]
    if not names:
        raise FormatError(f"{path}: there are no rows")
    if len(layout.names) > MAX_COLUMNS:
        raise FormatError(f"{path}: past the limit of {MAX_COLUMNS} columns")
    if twice := [name for name in names if names.count(name) > 1]:
        raise FormatError(f"{path}, line {layout.start}: two columns are named {twice[0]!r}")
