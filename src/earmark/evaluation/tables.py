"""The one reader of lists, trial files and score files, as people save them."""

import csv
import gzip
import io
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from earmark.errors import FormatError
from earmark.evaluation.tables_layout import LABELS, SPACES, Layout, find_layout

MAX_BYTES = 4 * 2**30
MAX_LINES = 50_000_000
MAX_LINE_BYTES = 2**16
MAX_COLUMNS = 256

_BLOCK = 2**23
_HEAD_LINES = 200
_LINE = " line"  # No column's name holds a space.
_UNIT_SEPARATOR = "\x1f"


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
        stored = distinct.to_physical().to_numpy()
        numbers = np.zeros(stored.max() + 1, np.int32)
        numbers[stored] = normal.rank("dense").to_numpy() - 1
        return normal.unique().sort().to_numpy(), numbers[cells.to_physical().to_numpy()]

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
        blocks = _blocks(path)
        first = next(blocks, "")
        head = first.split("\n", _HEAD_LINES)[:_HEAD_LINES]
        if any(len(line) > MAX_LINE_BYTES or "\0" in line for line in head):
            raise FormatError(f"{path}: not a table in UTF-8 text")
        layout = (
            Layout(_UNIT_SEPARATOR, 0, ("1", "2"), False) if pairs else find_layout(head, header)
        )
        _check_names(path, layout)
        body = "".join(first.split("\n", layout.start)[layout.start :])
        frame = pl.concat(_frames(path, chain([body], blocks), layout), rechunk=False)
    except UnicodeDecodeError:
        raise FormatError(
            f"{path}: not UTF-8 text; save it as UTF-8, such as 'CSV UTF-8'"
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise FormatError(f"{path}: the gzip file is damaged or cut short") from None
    except csv.Error as error:
        raise FormatError(f"{path}: not a table: {error}") from None
    except OSError as error:
        raise FormatError(f"{path}: {error.strerror}") from None
    if frame.is_empty():
        raise FormatError(f"{path}: there are no rows")
    return Table(path, frame.drop(_LINE), frame[_LINE].to_numpy(), layout.headed, layout.title)


def _blocks(path: Path) -> Iterator[str]:
    """The text in runs of whole rows, so that a large file is never in memory as text."""
    too_large = FormatError(f"{path}: past the limit of {MAX_BYTES / 2**30:g} GiB for a table")
    with path.open("rb") as file:
        if path.stat().st_size > MAX_BYTES:
            raise too_large
        source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        size = 0
        with io.TextIOWrapper(source, encoding="utf-8-sig") as text:
            while block := text.read(_BLOCK):
                rest = text.readline(MAX_LINE_BYTES)
                if len(rest) == MAX_LINE_BYTES:
                    raise FormatError(f"{path}: a line is past the limit of {len(rest):,} bytes")
                block += rest
                if '"' in block and block.count('"') % 2:
                    block += _rest_of_quoted_cell(text)
                if (size := size + len(block)) > MAX_BYTES:
                    raise too_large
                yield block


def _rest_of_quoted_cell(text: io.TextIOBase) -> str:
    rest = ""
    while len(rest) < MAX_LINE_BYTES and (line := text.readline(MAX_LINE_BYTES)):
        rest += line
        if line.count('"') % 2:
            break
    return rest


def _check_names(path: Path, layout: Layout) -> None:
    names = [name for name in layout.names if name]
    if not names:
        raise FormatError(f"{path}: there are no rows")
    if len(layout.names) > MAX_COLUMNS:
        raise FormatError(f"{path}: past the limit of {MAX_COLUMNS} columns")
    if twice := [name for name in names if names.count(name) > 1]:
        raise FormatError(f"{path}, line {layout.start}: two columns are named {twice[0]!r}")


def _frames(path: Path, blocks: Iterator[str], layout: Layout) -> Iterator[pl.DataFrame]:
    line, repeating = layout.start + 1, None
    for block in blocks:
        count = block.count("\n")
        if line + count - 1 > MAX_LINES:
            raise FormatError(f"{path}: past the limit of {MAX_LINES:,} lines")
        frame = _parse(path, block, layout, line)
        if repeating is None:
            # Names recur in millions of trials, and are kept once. Scores do not.
            repeating = [
                name for name in frame.columns if name != _LINE and not _fractions(frame[name])
            ]
        yield frame.with_columns(frame[name].cast(pl.Categorical) for name in repeating)
        line += count


def _fractions(cells: pl.Series) -> bool:
    return bool(cells.head(_HEAD_LINES).str.contains(r"^\W?\d*[.,]\d+([eE]\W?\d+)?$").any())


def _parse(path: Path, block: str, layout: Layout, line: int) -> pl.DataFrame:
    """The filled rows of a block that starts on `line`."""
    places = [str(place) for place in range(len(layout.names) + 1)]
    text = layout.separator.join(places) + "\n" + _tidy(block, layout.separator)
    try:
        frame = pl.read_csv(
            text.encode(),
            separator=layout.separator,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError:
        quoted = [
            (row.count('"') % 2, -at) for at, row in enumerate(block.split("\n")) if '"' in row
        ]
        where = line - max(quoted, default=(0, 0))[1]
        raise FormatError(f"{path}, line {where}: a quotation mark is out of place") from None
    frame = frame.fill_null("")
    lines = pl.int_range(line, line + frame.height, dtype=pl.UInt32)
    if '"' in block:
        breaks = pl.sum_horizontal(pl.col(places).str.count_matches("\n", literal=True))
        lines += breaks.cum_sum() - breaks
    frame = frame.select(pl.col(places).str.strip_chars(), lines.alias(_LINE))
    frame = frame.filter(pl.any_horizontal(pl.col(places) != ""))
    surplus = frame.filter(pl.col(places[-1]) != "")[_LINE]
    if len(surplus):
        raise FormatError(
            f"{path}, line {surplus[0]}: more than {len(layout.names)} cells; put quotation marks"
            f" around a cell that holds {layout.separator!r}"
        )
    named = (
        pl.col(place).alias(name) for place, name in zip(places, layout.names, strict=False) if name
    )
    return frame.select(*named, _LINE)


def _tidy(block: str, separator: str) -> str:
    """Take out the padding around cells, which Polars would read as cells or as their text."""
    if separator == _UNIT_SEPARATOR:
        rules = [(r"(?m)^[ \t]*([^\s,;]+)[ \t,;]+", "${1}" + separator)]
    elif separator == SPACES and (
        block.startswith(" ") or any(pad in block for pad in ("  ", "\t", "\n "))
    ):
        rules = [(r"(?m)^[ \t]+", ""), (r'((?:"[^"\n]*")+|[^\s]+)[ \t]+', "${1} ")]
    elif separator != SPACES and (' "' in block or '" ' in block):
        rules = [(rf'(?m)(^|{separator}) *((?:"[^"]*")+) *', "${1}${2}")]
    else:
        return block
    text = pl.Series([block])
    for pattern, replacement in rules:
        text = text.str.replace_all(pattern, replacement)
    return str(text.item())
