"""A table's rows, parsed a block at a time so that a large file is never in memory as text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from earmark.errors import FormatError
from earmark.tables.layout import PAIRS, SPACES, Layout

MAX_BYTES = 4 * 2**30
MAX_LINES = 50_000_000
MAX_LINE_BYTES = 2**16

LINE = " line"  # No column's name holds a space.

_BLOCK_BYTES = 2**24
_REMEMBERED_NAMES = 500_000
_FRACTION = r"^\W?\d*[.,]\d+([eE]\W?\d+)?$"


def read_blocks(path: Path) -> Iterator[bytes]:
    """Runs of whole rows, in which every line ends in a line feed."""
    too_large = FormatError(f"{path}: past the limit of {MAX_BYTES / 2**30:g} GiB for a table")
    try:
        with path.open("rb") as file:
            if path.stat().st_size > MAX_BYTES:
                raise too_large
            source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            size = 0
            while block := source.read(_BLOCK_BYTES):
                block = _finish_row(
                    path, source, block if size else block.removeprefix(codecs.BOM_UTF8)
                )
                if (size := size + len(block)) > MAX_BYTES:
                    raise too_large
                yield (
                    block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
                )
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise FormatError(f"{path}: the gzip file is damaged or cut short") from None
    except OSError as error:
        raise FormatError(f"{path}: {error.strerror}") from None


def read_rows(path: Path, blocks: Iterator[bytes], layout: Layout) -> pl.DataFrame:
    """The filled rows under the layout's names, and each one's line under `LINE`."""
    frames, line = [], layout.start + 1
    names: dict[str, _Names] | None = None
    for block in blocks:
        count = block.count(b"\n")
        if line + count - 1 > MAX_LINES:
            raise FormatError(f"{path}: past the limit of {MAX_LINES:,} lines")
        frame = _rows(path, block, layout, line)
        if names is None:
            # Names recur in millions of trials, and are kept once. Scores do not.
            head = frame.head(200).drop(LINE)
            names = {
                cells.name: _Names() for cells in head if not cells.str.contains(_FRACTION).any()
            }
        frames.append(frame.with_columns(seen.of(frame[name]) for name, seen in names.items()))
        line += count
    return pl.concat(frames, rechunk=False)


class _Names:
    """Makes a column categorical. Finding a name by its 64-bit hash takes a third of the time."""

    def __init__(self) -> None:
        self._seen = pl.DataFrame(schema={"hash": pl.UInt64, "name": pl.Categorical})

    def of(self, cells: pl.Series) -> pl.Series:
        hashes = cells.hash().to_frame("hash")
        names = hashes.join(self._seen, on="hash", how="left", maintain_order="left")["name"]
        if names.has_nulls():
            new = names.is_null()
            names = names.fill_null(
                cells.zip_with(new, pl.Series([None], dtype=pl.String)).cast(pl.Categorical)
            )
            if len(self._seen) < _REMEMBERED_NAMES:
                self._seen.extend(hashes.with_columns(names).filter(new).unique("hash"))
        return names.alias(cells.name)


def _finish_row(path: Path, source: io.BufferedIOBase, block: bytes) -> bytes:
    rest = source.readline(MAX_LINE_BYTES)
    if len(rest) == MAX_LINE_BYTES:
        raise FormatError(f"{path}: a line is past the limit of {MAX_LINE_BYTES:,} bytes")
    # A quoted cell may hold line breaks.
    quotes = rest.count(b'"') + (block.count(b'"') if b'"' in block else 0)
    while quotes % 2 and len(rest) < MAX_LINE_BYTES and (line := source.readline(MAX_LINE_BYTES)):
        rest += line
        quotes += line.count(b'"')
    return block + rest


def _rows(path: Path, block: bytes, layout: Layout, line: int) -> pl.DataFrame:
    try:
        frame = _cells(block, layout)
    except pl.exceptions.PolarsError:
        rows = block.decode().split("\n")
        suspects = [(row.count('"') % 2, -at) for at, row in enumerate(rows) if '"' in row]
        where = line - max(suspects, default=(0, 0))[1]
        raise FormatError(f"{path}, line {where}: a quotation mark is out of place") from None
    cells = pl.col(frame.columns)
    lines = pl.int_range(line, line + frame.height, dtype=pl.UInt32)
    if b'"' in block:
        breaks = pl.sum_horizontal(cells.str.count_matches("\n", literal=True))
        lines += breaks.cum_sum() - breaks
    padded = any(pad in block for pad in b' \t"\xa0' if pad != ord(layout.separator))
    *places, surplus = frame.columns
    frame = frame.select(cells.str.strip_chars() if padded else cells, lines.alias(LINE))
    frame = frame.filter(pl.any_horizontal(cells != ""))
    if len(long := frame[LINE].filter(frame[surplus] != "")):
        raise FormatError(
            f"{path}, line {long[0]}: more than {len(places)} cells; "
            f"put quotation marks around a cell that holds {layout.separator!r}"
        )
    named = zip(places, layout.names, strict=True)
    return frame.select(*(pl.col(place).alias(name) for place, name in named if name), LINE)


def _cells(block: bytes, layout: Layout) -> pl.DataFrame:
    """A row for each line, with one column more than there should be, to catch a surplus."""
    separator = layout.separator
    header = separator.join(map(str, range(len(layout.names) + 1))).encode() + b"\n"

    def parse(*rules: tuple[str, str]) -> pl.DataFrame:
        return pl.read_csv(
            header + _rewritten(block, rules),
            separator=separator,
            infer_schema=False,
            truncate_ragged_lines=True,
        ).fill_null("")

    # Polars would take the padding around cells for more cells, or for their text.
    if layout is PAIRS:
        return parse((r"(?m)^[ \t]*([^\s,;]+)[ \t,;]+", "${1}" + separator))
    if separator != SPACES:
        padded = b'"' in block and (b' "' in block or b'" ' in block)
        return parse((rf'(?m)(^|{separator}) *((?:"[^"]*")+) *', "${1}${2}")) if padded else parse()
    if b"\t" not in block:
        # Searching for runs of spaces costs more than parsing, and most files have none.
        frame = parse()
        if not any((cells == "").any() for cells in frame.drop(frame.columns[-1])):
            return frame
    return parse((r"(?m)^[ \t]+", ""), (r'((?:"[^"\n]*")+|\S+)[ \t]+', "${1} "))


def _rewritten(block: bytes, rules: tuple[tuple[str, str], ...]) -> bytes:
    for pattern, replacement in rules:
        block = pl.Series([block.decode()]).str.replace_all(pattern, replacement).item().encode()
    return block
