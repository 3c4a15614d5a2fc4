"""Trials by their recordings' names alone, for work that needs no audio."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.errors import FormatError, UsageError
from earmark.evaluation.corpus import require_none
from earmark.evaluation.experiment import pairing_problems, plan_experiment, with_roles
from earmark.evaluation.readers.lists import is_list, parse_list, words
from earmark.evaluation.readers.nist import enrolment_rows, enrolment_tables
from earmark.evaluation.readers.speakers import read_groups, read_speakers
from earmark.evaluation.readers.trial_lists import parse_key, read_either_list
from earmark.evaluation.score_files.columns import HEADER
from earmark.files import FilePath
from earmark.tables import Table, read_table

_SIDES = (":a", ":b")

_log = logging.getLogger(__name__)


class Name(NamedTuple):
    """A recording as a list calls it. `side` is NIST's channel: a, b or ""."""

    text: str
    side: str = ""

    def __str__(self) -> str:
        return repr(self.text) + (f" (side {self.side})" if self.side else "")


Models = Mapping[str, Sequence[Name]]


@dataclass(frozen=True, eq=False)
class NamedTrials:
    """`reference` and `probe` number each trial's sides in `references` and `probes`.

    `models` holds the recordings of the references that have them listed. `lines` are the trials'
    own, and are None for a list of recordings. `targets` is None for a list without labels.
    """

    path: Path
    references: Sequence[str]
    probes: Sequence[Name]
    reference: np.ndarray
    probe: np.ndarray
    targets: np.ndarray | None
    lines: np.ndarray | None = None
    models: Models = field(default_factory=dict)

    @property
    def has_both_sides(self) -> bool:
        return any(probe.side == "b" for probe in self.probes)


def read_named_trials(source: FilePath, enrolment: FilePath | None = None) -> NamedTrials:
    """A trial list, a Kaldi data folder that holds `trials`, or a list of recordings."""
    path = Path(source)
    table = read_either_list(path / "trials" if path.is_dir() else path)
    if is_list(table):
        if enrolment:
            raise UsageError(f"{path}: --enrolment is for trial lists only")
        return _from_list(table)
    key = parse_key(table)
    probes = [_probe(name) if key.columns.side else Name(name) for name in key.probes]
    models = read_models(Path(enrolment), probes) if enrolment else {}
    references = key.references.tolist()
    if enrolment:
        _check_use(enrolment, models, references)
    return NamedTrials(
        table.path, references, probes, key.reference, key.probe, key.targets, table.lines, models
    )


def read_models(path: Path, probes: Collection[Name]) -> Models:
    """From NIST's table, Kaldi's `utt2spk` or `spk2utt`, or lines such as `ana utt1 utt2`.

    A Kaldi speaker stands for all their utterances that are not among the `probes`.
    """
    models: dict[str, list[Name]] = defaultdict(list)
    if "utt2spk" in path.name or "spk2utt" in path.name:
        probed = {probe.text for probe in probes}
        for utterance, speaker in read_speakers(path):
            models[speaker] += [] if utterance in probed else [Name(utterance)]
    elif table := _with_header(path):
        for model, segment, side in enrolment_rows(table):
            models[model].append(Name(segment, side))
    else:
        for model, recording in read_groups(path):
            models[model].append(Name(recording))
    return dict(models)


def nearby_models(trials: NamedTrials, folders: Sequence[Path]) -> Models:
    """From NIST's one table beside the list, or else each folder's `utt2spk`. Earlier ones win."""
    tables = enrolment_tables(trials.path.parent)
    if len(tables) != 1:
        tables = [path for folder in folders if (path := folder / "utt2spk").is_file()]
    models: dict[str, Sequence[Name]] = {}
    for path in tables:
        for name, own in read_models(path, trials.probes).items():
            models[name] = models.get(name) or own
    return models


def nearby_files(folders: Sequence[Path]) -> dict[str, str]:
    """The file of each utterance that is a whole one, from each folder's `wav.scp`."""
    files: dict[str, str] = {}
    for folder in folders:
        if (folder / "wav.scp").is_file() and not (folder / "segments").exists():
            table = read_table(folder / "wav.scp", pairs=True)
            files = dict(zip(words(table, "1"), words(table, "2"), strict=True)) | files
    return files


def _check_use(origin: FilePath, models: Models, references: Sequence[str]) -> None:
    """A model that no trial names may be a misspelling, which costs the real one a recording."""
    unused = sorted(models.keys() - references)
    if len(unused) == len(models):
        raise FormatError(
            f"{origin}: enrols none of the trials' references, such as {references[0]!r}; "
            "each line needs a reference and then its recordings"
        )
    if unused:
        _log.warning(
            "%s: no trial uses %d of its models, such as %r", origin, len(unused), unused[0]
        )


def _with_header(path: Path) -> Table | None:
    """Lines without a header differ in length, and so may be no table at all."""
    try:
        table = read_table(path, header=HEADER)
    except FormatError:
        if HEADER.isdisjoint(read_table(path, pairs=True).text("1").head(1).str.to_lowercase()):
            return None
        raise
    return table if table.headed else None


def _probe(name: str) -> Name:
    return Name(name[:-2], name[-1]) if name.endswith(_SIDES) else Name(name, "a")


def _from_list(table: Table) -> NamedTrials:
    corpus, problems = parse_list(table, needs_audio=False)
    require_none(table.path, problems + pairing_problems(with_roles(corpus.rows)))
    experiment = plan_experiment(corpus)
    names = {row.recording: Name(row.name) for row in corpus.rows}
    trials = experiment.trials
    return NamedTrials(
        table.path,
        [side.name for side in experiment.references],
        [Name(side.name) for side in experiment.probes],
        trials.reference,
        trials.probe,
        trials.target,
        models={side.name: [names[r] for r in side.recordings] for side in experiment.references},
    )
