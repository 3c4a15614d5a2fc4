"""Kaldi's archives (`ark`), binary or text, and their indexes (`scp`). No command is run."""

import os
import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path

import numpy as np
import polars as pl

from earmark.errors import FormatError
from earmark.evaluation.corpus import file_problem, require_none
from earmark.evaluation.embeddings.numpy_files import read_npy
from earmark.evaluation.embeddings.vectors import Embeddings, Entry, first_of
from earmark.evaluation.readers.lists import locate, read_pairs
from earmark.outputs import Kind, output_file
from earmark.tables import Table
from earmark.tables.blocks import read_blocks

ARCHIVE = Kind("a Kaldi archive of vectors", rb"\S+ \x00BFV ", private=True)

_BINARY = b"\0B"
# Floats or doubles, and how many sizes follow: one for a vector, two for a matrix.
_TYPES = {b"FV ": ("<f4", 1), b"DV ": ("<f8", 1), b"FM ": ("<f4", 2), b"DM ": ("<f8", 2)}
_SIZE = struct.Struct("<xi")
_MAX_NUMBERS = 2**24
_MAX_ID_BYTES = 4096
_TEXTS_PER_BLOCK = 2048
_PLACE = re.compile(r"(.*?)(?::(\d{1,18}))?", re.DOTALL)

# An id, where to say that it is, and what stands between its brackets.
_Text = tuple[str, str, bytes]


def read_ark(path: Path) -> list[Entry]:
    with path.open("rb") as file:
        if not re.match(rb"\S+ \x00B", file.peek(_MAX_ID_BYTES)):
            return list(_parse_texts(_text_entries(path)))
        entries = []
        while file.peek(1).strip():
            name = _binary_id(file)
            entries.append((name, _binary_array(file, f"{path}, at {name[:80]!r}")))
    return entries


def read_scp(path: Path) -> list[Entry]:
    """Each line is an id and `archive:offset`, or an id and a file that holds one vector."""
    table = read_pairs(path, "an id and then its place, such as 'utt1 xvector.ark:5'")
    ids, places = table.text("1").to_list(), table.text("2")
    commands = places.str.contains(r"^\||\|$")
    table.refuse(commands, "2", "is a command, and those are never run: give the archive's path")
    by_file = defaultdict(list)
    for row, place in enumerate(places):
        name, offset = _PLACE.fullmatch(place).groups("0")  # type: ignore[union-attr]
        by_file[name].append((ids[row], int(offset), row))
    entries: list[Entry] = []

    def texts() -> Iterator[_Text]:
        """Binary entries go straight into `entries`. Text is far quicker to parse in blocks."""
        for name, members in by_file.items():
            source = _archive(table, members[0][2], name)
            if source.endswith(".npy"):
                entries.extend((key, read_npy(source)) for key, *_ in members)
                continue
            with open(source, "rb") as file:
                for key, offset, row in members:
                    file.seek(offset)
                    where = f"{path}, line {table.lines[row]}: {name} at byte {offset}"
                    if file.peek(1).startswith(_BINARY[:1]):
                        entries.append((key, _binary_array(file, where)))
                    else:
                        yield key, where, _bracketed(file, where)

    parsed = list(_parse_texts(texts()))
    return entries + parsed


def index_kind(archive: Path) -> Kind:
    """An index replaces only that of the same archive, since `feats.scp` looks much the same."""
    name = re.escape(os.fsencode(archive.name))
    return Kind(f"an index of {archive.name}", rb"\S+ (?:.*[/\\])?%s:\d+\r?\n" % name)


def require_kaldi_ids(origin: object, ids: Sequence[str]) -> None:
    spaced = [f"{name!r} has a space" for name in ids if name.split() != [name]]
    repeated = [f"{name!r} is given twice" for name, count in Counter(ids).items() if count > 1]
    problems = first_of(spaced) + first_of(repeated)
    require_none(origin, [f"{each}, which Kaldi's form forbids: use .npz" for each in problems])


def write_ark(embeddings: Embeddings, archive: Path, index: Path | None = None) -> None:
    """Binary vectors of floats. The index gives the archive's absolute path, as recipes do."""
    require_kaldi_ids(archive, embeddings.ids)
    lines, offset, place = [], 0, os.fsencode(archive.absolute())
    with output_file(archive, ARCHIVE) as file:
        for name, vector in zip(map(os.fsencode, embeddings.ids), embeddings.vectors, strict=True):
            offset += file.write(name + b" ")
            lines.append(b"%s %s:%d\n" % (name, place, offset))
            header = _BINARY + b"FV \4" + struct.pack("<i", len(vector))
            offset += file.write(header + vector.astype("<f4").tobytes())
    if index:
        with output_file(index, index_kind(archive)) as file:
            file.writelines(lines)


def _archive(table: Table, row: int, name: str) -> str:
    """Kaldi reads a relative path from the working folder; people also mean the index's own."""
    places = [locate(name, [folder]) for folder in (Path(), table.path.parent)]
    found = {os.path.realpath(place): place for place in places if os.path.exists(place)}
    if len(found) > 1:
        raise table.error(row, f"{name} may be {' or '.join(found)}: give its whole path")
    source = next(iter(found.values()), places[0])
    if problem := file_problem(source):
        raise table.error(row, f"{name}: {problem}")
    return source


def _binary_id(file: BufferedReader) -> str:
    start = file.tell()
    name = file.read(_MAX_ID_BYTES).partition(b" ")[0]
    file.seek(start + len(name) + 1)
    return name.decode(errors="surrogateescape")


def _binary_array(file: BufferedReader, where: str) -> np.ndarray:
    mark, token = file.read(len(_BINARY)), file.read(3)
    if mark != _BINARY or token not in _TYPES:
        cause = "is compressed" if token.startswith(b"CM") else "is damaged, or of another type"
        raise FormatError(f"{where}: the entry {cause}; only floats and doubles are read")
    dtype, axes = _TYPES[token]
    try:
        shape = [_SIZE.unpack(file.read(_SIZE.size))[0] for _ in range(axes)]
        count = shape[0] * shape[1] if axes == 2 else shape[0]
        if min(shape) < 0 or count > _MAX_NUMBERS:
            raise ValueError(shape)
        return np.frombuffer(file.read(count * np.dtype(dtype).itemsize), dtype).reshape(shape)
    except (struct.error, ValueError):
        raise FormatError(f"{where}: the archive is damaged or cut short") from None


def _text_entries(path: Path) -> Iterator[_Text]:
    numbered = enumerate(chain.from_iterable(map(bytes.splitlines, read_blocks(path))), 1)
    for number, line in numbered:
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            name, *rest = line.decode().split(maxsplit=1)
        except UnicodeDecodeError:
            raise FormatError(f"{where}: not a binary Kaldi archive, nor UTF-8 text") from None
        lines = chain(["".join(rest).encode()], (later for _, later in numbered))
        yield name, where, _bracketed(lines, where)


def _bracketed(lines: Iterable[bytes], where: str) -> bytes:
    """A vector is on its id's line. A matrix of one row has that row on the next line."""
    lines = iter(lines)
    text = next(lines, b"").strip()
    if text == b"[":
        text += next(lines, b"").strip()
    if not text.startswith(b"["):
        raise FormatError(f"{where}: not a Kaldi vector, such as 'utt1 [ 0.1 -0.2 ]'")
    if not text.endswith(b"]"):
        raise FormatError(f"{where}: the row does not end in ']'; each id needs a single vector")
    return text[1:-1].replace(b"\t", b" ")


def _parse_texts(texts: Iterator[_Text]) -> Iterator[Entry]:
    while block := list(islice(texts, _TEXTS_PER_BLOCK)):
        rows = pl.Series([text.decode(errors="replace") for *_, text in block]).str.split(" ")
        rows = rows.list.filter(pl.element() != "")
        ends = rows.list.len().cum_sum().to_numpy()
        words = rows.explode(empty_as_null=False)
        values = words.cast(pl.Float32, strict=False)
        if values.has_nulls():
            at = values.is_null().arg_true()[0]
            where = block[int(np.searchsorted(ends, at, side="right"))][1]
            raise FormatError(f"{where}: {words[at][:80]!r} is not a number such as -0.25")
        vectors = np.split(values.to_numpy(), ends[:-1])
        yield from zip((name for name, *_ in block), vectors, strict=True)
