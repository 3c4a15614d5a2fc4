"""A folder of speakers' folders, and the corpora whose layout is known."""

import os
import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from earmark.evaluation.corpus import Corpus, Recording, Row, file_problem
from earmark.evaluation.find_audio import find_audio

# Each matches the end of a path. Groups other than `speaker` and `session` become columns.
_LAYOUTS = {
    # Speakers' codes repeat across the groups, so the code alone is no name.
    "tidigits": r"(?P<speaker>(?:train|test)/(?P<group>man|woman|boy|girl)/[^/]+)"
    r"/(?P<digits>[1-9zo]+)[ab]",
    "librispeech": r"(?P<speaker>\d+)/(?P<session>\d+)/(?P=speaker)-(?P=session)-\d+",
    "voxceleb": r"(?P<speaker>id\d{5})/(?P<session>[^/]+)/\d+",
}
_PLAIN = re.compile(r"(?P<speaker>[^/]+)/(?:(?P<session>.+)/)?[^/]+", re.DOTALL)
# The corpus's own table of speakers, and the pattern of a speaker with their gender in it.
_GENDERS = {
    "librispeech": ("SPEAKERS.TXT", rb"(?m)^(\d+) *\| *([MF])"),
    "voxceleb": ("vox?_meta.csv", rb"(?m)^(id\d+)\s*[\t,].*?[\t,] *([mf])\s*[\t,]"),
}


def parse_folder(folder: Path) -> tuple[Corpus, list[str]]:
    """The recordings, and their problems. A speaker's subfolders are their sessions."""
    audio, skipped = find_audio(folder)
    layout, labels = _labels(folder, audio)
    genders = _genders(folder, layout)
    rows, problems = [], []
    for name, found in zip(audio, labels, strict=True):
        if found is None:
            skipped.append(name)
            continue
        path = os.path.abspath(folder / name)
        if problem := file_problem(path):
            problems.append(f"{name}: {problem}")
        speaker = unicodedata.normalize("NFC", found.pop("speaker"))
        session = found.pop("session", "")
        if genders:
            found["gender"] = genders.get(speaker, "")
        rows.append(Row(name, Recording(path), speaker, session, None, found))
    if not rows:
        problems.append("no recordings in subfolders: each speaker needs a folder of their own")
    return Corpus(str(folder), layout, rows, sorted(skipped)), problems


def _labels(folder: Path, names: Sequence[str]) -> tuple[str, list[dict[str, str] | None]]:
    base = Path(os.path.abspath(folder)).as_posix()
    for layout, tail in _LAYOUTS.items():
        pattern = re.compile(rf"/{tail}\.\w+$", re.IGNORECASE)
        # TIDIGITS comes in either letter case.
        paths = (f"{base}/{name.lower() if layout == 'tidigits' else name}" for name in names)
        matches = list(takewhile(bool, map(pattern.search, paths)))
        if len(matches) == len(names):
            return layout, [match and match.groupdict() for match in matches]
    return "folder", [match and match.groupdict("") for match in map(_PLAIN.fullmatch, names)]


def _genders(folder: Path, layout: str) -> dict[str, str]:
    if layout not in _GENDERS:
        return {}
    name, pattern = _GENDERS[layout]
    tables = [*folder.glob(name), *folder.glob(f"*/{name}"), *folder.resolve().parent.glob(name)]
    pairs = (pair for table in tables for pair in re.findall(pattern, table.read_bytes()))
    return {speaker.decode(): gender.decode().lower() for speaker, gender in pairs}
