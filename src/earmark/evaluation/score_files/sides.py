"""Who is on each side of a file's trials."""

import numpy as np

from earmark.evaluation.score_files.keys import TrialKey, infer_speakers
from earmark.evaluation.summary import Sides, SideTable
from earmark.tables import Table


def sides_of(key: TrialKey, targets: np.ndarray) -> Sides:
    """Speakers come from the file's columns or, without those, from its names and labels."""
    columns = key.columns
    if columns.reference_speaker and columns.probe_speaker:
        references, reference = _with_speakers(
            key.references, key.reference, key.table, columns.reference_speaker
        )
        probes, probe = _with_speakers(key.probes, key.probe, key.table, columns.probe_speaker)
        return Sides(references, probes, reference, probe)
    claimed, actual = infer_speakers(key.references, key.probes, key.reference, key.probe, targets)
    return Sides(
        SideTable(key.references, claimed), SideTable(key.probes, actual), key.reference, key.probe
    )


def _with_speakers(
    names: np.ndarray, codes: np.ndarray, table: Table, column: str
) -> tuple[SideTable, np.ndarray]:
    """A row for each name and speaker, since two speakers may each have a `take1`."""
    speakers, speaker_codes = table.codes(column)
    pairs, rows = np.unique(codes * np.int64(len(speakers)) + speaker_codes, return_inverse=True)
    name, speaker = np.divmod(pairs, len(speakers))
    return SideTable(names[name], speakers[speaker]), rows.astype(np.int32)
