"""From what users have to a corpus or an experiment. All is checked here, before any work."""

import os
from dataclasses import replace
from pathlib import Path

from earmark.evaluation.corpus import Corpus, require_none
from earmark.evaluation.readers.folders import parse_folder
from earmark.evaluation.readers.lists import LIST_COLUMNS, parse_list
from earmark.evaluation.tables import read_table

FilePath = str | os.PathLike[str]


def read_corpus(source: FilePath, *, channel: int | None = None) -> Corpus:
    """A list or a folder of speakers; or an `InputError` that names every problem."""
    path = Path(source)
    corpus, problems = (
        parse_folder(path) if path.is_dir() else parse_list(read_table(path, header=LIST_COLUMNS))
    )
    require_none(path, problems)
    return _on_channel(corpus, channel)


def _on_channel(corpus: Corpus, channel: int | None) -> Corpus:
    if channel is None:
        return corpus
    rows = [replace(row, recording=replace(row.recording, channel=channel)) for row in corpus.rows]
    return replace(corpus, rows=rows)
