"""The evaluation sets, as they are and under the stresses that a false-accept rate must survive."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import av

from earmark.evaluation.corpus import Recording
from earmark.evaluation.experiment import Experiment, PlannedSide
from earmark.evaluation.readers import read_experiment
from earmark.evaluation.sides import MadeSides, make_sides
from earmark.evaluation.workers import Workers
from earmark.system import System

SETS = ("libri", "room", "phone", "an4")
SHORT_PROBE_S, SHORT_ENROLMENT_S = 1.5, 5.0

# From LibriSpeech's table of speakers. AN4's codes begin with the gender.
_DEV_CLEAN_WOMEN = {
    *(84, 1462, 1673, 1919, 1988, 1993, 2035, 2277, 2412, 3081),
    *(3536, 3576, 3853, 5338, 5895, 6313, 6319, 6345, 7850, 8842),
}

Case = tuple[str, str, Experiment, MadeSides]


def cases(system: System, data: Path, cache: Path | None, workers: Workers) -> Iterator[Case]:
    """Each set's name, the stress, the trials and their sides."""

    def sides(references: list[tuple[Recording, ...]], probes: list[Recording]) -> MadeSides:
        return make_sides([system], references, probes, workers=workers, cache=cache)[0]

    made = {}
    for name in SETS:
        experiment = _with_genders(read_experiment(data / name / "list.tsv"))
        references = [entry.recordings for entry in experiment.references]
        probes = [entry.recordings[0] for entry in experiment.probes]
        made[name] = whole = sides(references, probes)
        yield name, "as listed", experiment, whole
        short = sides([_opening(each) for each in references], [_middle(each) for each in probes])
        yield name, "1.5 s probes", experiment, replace(whole, probes=short.probes)
        yield name, "5 s enrolments", experiment, replace(short, probes=whole.probes)
        if name == "phone":
            yield (
                name,
                "wideband enrolments",
                experiment,
                replace(made["libri"], probes=whole.probes),
            )


def _with_genders(experiment: Experiment) -> Experiment:
    def labelled(entry: PlannedSide) -> PlannedSide:
        code = entry.speaker
        gender = "mf"[int(code) in _DEV_CLEAN_WOMEN] if code.isdigit() else code[0]
        return replace(entry, columns={"gender": gender})

    references, probes = (
        list(map(labelled, each)) for each in (experiment.references, experiment.probes)
    )
    return replace(experiment, references=references, probes=probes)


def _seconds(recording: Recording) -> float:
    with av.open(recording.path) as container:
        return container.duration / av.time_base


def _middle(probe: Recording) -> Recording:
    start_s = max(0.0, (_seconds(probe) - SHORT_PROBE_S) / 2)
    return replace(probe, span=(start_s, start_s + SHORT_PROBE_S))


def _opening(recordings: tuple[Recording, ...]) -> tuple[Recording, ...]:
    """The first 5 s, longest recording first so that no scrap of silence is left over."""
    kept, left_s = [], SHORT_ENROLMENT_S
    for recording in sorted(recordings, key=_seconds, reverse=True):
        if left_s >= 1:
            kept.append(replace(recording, span=(0.0, min(left_s, _seconds(recording)))))
            left_s -= _seconds(recording)
    return tuple(kept)
