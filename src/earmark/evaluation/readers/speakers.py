"""Tables that say who speaks in which recording, or which recordings enrol a model."""

import re
from pathlib import Path

from earmark.errors import FormatError
from earmark.evaluation.readers.lists import read_pairs, words
from earmark.tables import read_table

_RECORDING = ("path", "id", "utterance", "utt", "recording", "file", "segment", "segmentid")
_SPEAKER = ("speaker", "spk", "speaker_id", "subject_id")


def read_speakers(path: Path) -> list[tuple[str, str]]:
    """Each recording with its speaker, from `utt2spk`, `spk2utt` or a table with a header."""
    if "spk2utt" in path.name:
        return [(recording, speaker) for speaker, recording in read_groups(path)]
    table = read_table(path, header={*_RECORDING, *_SPEAKER})
    columns = table.columns
    if table.headed:
        found = ([name for name in names if name in columns] for names in (_RECORDING, _SPEAKER))
        columns = [names[0] for names in found if names]
    if len(columns) != 2:
        raise FormatError(
            f"{path}: each line needs a recording and then its speaker, "
            "unless a header names the columns path and speaker"
        )
    for column in columns:
        table.refuse(table.text(column) == "", column, "")
    return list(zip(*(words(table, column) for column in columns), strict=True))


def read_groups(path: Path) -> list[tuple[str, str]]:
    """Each name with each of its recordings, from lines such as `ana utt1 utt2`."""
    table = read_pairs(path, "a name and then its recordings, such as 'ana utt1 utt2'")
    return [
        (name, recording)
        for name, rest in zip(words(table, "1"), words(table, "2"), strict=True)
        for recording in re.findall(r"[^\s,;]+", rest)
    ]
