"""From what users have to a corpus or an experiment. All is checked here, before any work."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark.errors import UsageError
from earmark.evaluation.corpus import Corpus, require_none
from earmark.evaluation.experiment import (
    Experiment,
    PlannedSide,
    pairing_problems,
    plan_experiment,
    with_roles,
)
from earmark.evaluation.readers.folders import parse_folder
from earmark.evaluation.readers.lists import LIST_COLUMNS, is_list, parse_list
from earmark.evaluation.readers.trial_lists import read_either_list, read_trial_list
from earmark.files import FilePath
from earmark.tables import read_table


def read_corpus(source: FilePath, *, channel: int | None = None) -> Corpus:
    """A list or a folder of speakers; or an `InputError` that names every problem."""
    path = Path(source)
    corpus, problems = (
        parse_folder(path) if path.is_dir() else parse_list(read_table(path, header=LIST_COLUMNS))
    )
    require_none(path, problems)
    rows = [replace(row, recording=row.recording.on_channel(channel)) for row in corpus.rows]
    return replace(corpus, rows=rows)


def read_experiment(
    source: FilePath,
    *,
    audio: Sequence[FilePath] = (),
    enrolment: FilePath | None = None,
    channel: int | None = None,
) -> Experiment:
    """Read which recordings enrol, which probe, and which meet. No audio is decoded yet.

    Args:
        source: A list, a folder of speakers, or a trial list of VoxCeleb, Kaldi or NIST.
        audio: The folders in which a trial list's names are sought.
        enrolment: NIST's table of each model's segments.
        channel: The speaker's channel in every recording, counted from 1.

    Returns:
        The experiment, for `evaluate`.

    Raises:
        FormatError: A file is missing or a row is bad. The one message names every problem.
        UsageError: `audio` or `enrolment` is given without a trial list.

    Examples:
        >>> read_experiment("list.tsv").trials.targets
        2
    """
    path = Path(source)
    if (path / "wav.scp").exists() and (path / "trials").is_file():
        path /= "trials"
    table = None if path.is_dir() else read_either_list(path)
    if table is None or is_list(table):
        if audio or enrolment:
            raise UsageError(f"{path}: --audio and --enrolment are for trial lists only")
        corpus, problems = parse_folder(path) if table is None else parse_list(table)
        if corpus.rows:
            problems += pairing_problems(with_roles(corpus.rows))
        require_none(path, problems)
        experiment = plan_experiment(corpus)
    else:
        folders = [Path(folder).resolve() for folder in audio]
        require_none(
            path, [f"{folder}: no such folder" for folder in folders if not folder.is_dir()]
        )
        experiment = read_trial_list(table, folders, Path(enrolment) if enrolment else None)
    return replace(
        experiment,
        references=_on_channel(experiment.references, channel),
        probes=_on_channel(experiment.probes, channel),
    )


def _on_channel(entries: Sequence[PlannedSide], channel: int | None) -> list[PlannedSide]:
    return [
        replace(entry, recordings=tuple(each.on_channel(channel) for each in entry.recordings))
        for entry in entries
    ]
