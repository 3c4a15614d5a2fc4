"""Kaldi's data folders: `wav.scp`, and perhaps `segments` and `utt2spk`."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from earmark.audio import MAX_SECONDS
from earmark.errors import FormatError
from earmark.evaluation.corpus import Recording
from earmark.evaluation.readers.lists import locate, words
from earmark.tables import Table, read_table

_TO_THE_END = -1


def parse_kaldi(
    folders: Sequence[Path], probes: Collection[str]
) -> tuple[dict[str, tuple[Recording, ...]], list[str]]:
    """The recordings behind each utterance and each speaker, and the problems. Earlier folders win.

    A speaker stands for all their utterances that are not among the `probes`.
    """
    named: dict[str, tuple[Recording, ...]] = {}
    problems: list[str] = []
    for folder in folders:
        files = _files(folder, problems)
        utterances = _segments(folder, files, problems) if (folder / "segments").exists() else files
        speakers = defaultdict(list)
        if (folder / "utt2spk").exists():
            table = read_table(folder / "utt2spk", pairs=True)
            for utterance, speaker in zip(words(table, "1"), words(table, "2"), strict=True):
                if utterance in utterances and utterance not in probes:
                    speakers[speaker].append(utterances[utterance])
        named = (
            {speaker: tuple(own) for speaker, own in speakers.items()}
            | {utterance: (recording,) for utterance, recording in utterances.items()}
            | named
        )
    return named, problems


def _files(folder: Path, problems: list[str]) -> dict[str, Recording]:
    """Kaldi reads a relative path from the working folder, so that is tried too."""
    table = read_table(folder / "wav.scp", pairs=True)
    files = {}
    for row, (name, value) in enumerate(zip(_ids(table, problems), table.text("2"), strict=True)):
        if value.endswith("|"):
            cause = "commands are never run: give the audio file's path, in any format"
            problems.append(str(table.error(row, cause)))
        else:
            files[name] = Recording(locate(value, [folder, Path()]))
    return files


def _segments(
    folder: Path, files: dict[str, Recording], problems: list[str]
) -> dict[str, Recording]:
    table = read_table(folder / "segments")
    if len(table.columns) != 4:
        raise FormatError(f"{table.path}: each line needs a name, a recording, a start and an end")
    starts, ends = table.numbers("3").tolist(), table.numbers("4").tolist()
    segments = {}
    rows = zip(_ids(table, problems), words(table, "2"), starts, ends, strict=True)
    for row, (name, file, start_s, end_s) in enumerate(rows):
        span = start_s, MAX_SECONDS if end_s == _TO_THE_END else end_s
        if file not in files:
            problems.append(str(table.error(row, f"wav.scp gives no file for {file}")))
        elif not 0 <= span[0] < span[1] <= MAX_SECONDS:
            problems.append(str(table.error(row, f"{start_s:g} to {end_s:g} s is no segment")))
        else:
            segments[name] = Recording(files[file].path, span=span)
    return segments


def _ids(table: Table, problems: list[str]) -> Iterator[str]:
    first_rows: dict[str, int] = {}
    for row, name in enumerate(words(table, "1")):
        if (first := first_rows.setdefault(name, row)) != row:
            problems.append(str(table.error(row, f"{name} is on line {table.lines[first]} too")))
        yield name
