"""Run an experiment through the very systems that verify."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.decision.side import Side
from earmark.evaluation.corpus import InputError
from earmark.evaluation.experiment import Experiment, PlannedSide
from earmark.evaluation.sides import Failure, MadeSides, make_sides
from earmark.evaluation.summary import ScoredTrials, Sides, SideTable
from earmark.evaluation.workers import Workers
from earmark.system import System


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One system's `trials`, for `summarise` and the report, and what gave it no template.

    `not_enrolled` names the references that enrolment would refuse: their trials are retries.
    """

    trials: ScoredTrials
    failures: list[Failure]
    not_enrolled: list[str]


def evaluate(
    systems: Sequence[System],
    experiment: Experiment,
    *,
    workers: Workers | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> list[Evaluation]:
    """Each system's scores, with the verdicts that enrolling and then verifying would give."""
    references = [entry.recordings for entry in experiment.references]
    probes = [entry.recordings[0] for entry in experiment.probes]
    made = make_sides(systems, references, probes, workers=workers, cache=cache)
    return [
        Evaluation(
            score_trials(system, experiment, sides),
            sides.failures,
            [experiment.references[at].name for at in np.flatnonzero(~sides.enrolled).tolist()],
        )
        for system, sides in zip(systems, made, strict=True)
    ]


def score_trials(system: System, experiment: Experiment, made: MadeSides) -> ScoredTrials:
    """A trial without a template stays in, below every score, and is a retry."""
    trials = experiment.trials
    references, rows = _present(made.references)
    probes, columns = _present(made.probes)
    rows, columns = rows[trials.reference], columns[trials.probe]
    scored = (rows >= 0) & (columns >= 0)
    if not scored.any():
        raise InputError(
            experiment.origin, [f"no trial could be scored; for one, {made.failures[0]}"]
        )
    scores = system.score(references, probes, (rows[scored], columns[scored]))

    def for_all_trials(values: np.ndarray | None, otherwise: float) -> np.ndarray | None:
        return None if values is None else _spread(values, scored, otherwise)

    accepted, rejected = (
        for_all_trials(flags, False) for flags in (scores.accepted, scores.rejected)
    )
    if accepted is not None and rejected is not None:
        enrolled = made.enrolled[trials.reference]
        accepted, rejected = accepted & enrolled, rejected & enrolled
    return ScoredTrials(
        method=system.name,
        scores=_spread(scores.score, scored, -np.inf),
        targets=trials.target,
        sides=Sides(
            _side_table(experiment.references, made.references),
            _side_table(experiment.probes, made.probes),
            trials.reference,
            trials.probe,
        ),
        llr=for_all_trials(scores.llr, 0),
        accepted=accepted,
        rejected=rejected,
        columns=experiment.columns,
        no_template={
            "recordings": len(made.failures),
            "references": len(made.references) - len(references),
            "probes": len(made.probes) - len(probes),
        },
    )


def _present(sides: Sequence[Side | None]) -> tuple[list[Side], np.ndarray]:
    """The sides that exist, and each original's index among them, or -1."""
    exists = np.array([side is not None for side in sides])
    return list(filter(None, sides)), np.where(exists, exists.cumsum() - 1, -1).astype(np.int32)


def _spread(values: np.ndarray, mask: np.ndarray, otherwise: float) -> np.ndarray:
    spread = np.full(len(mask), otherwise, values.dtype)
    spread[mask] = values
    return spread


def _side_table(entries: Sequence[PlannedSide], sides: Sequence[Side | None]) -> SideTable:
    columns = dict.fromkeys(column for entry in entries for column in entry.columns)
    return SideTable(
        names=np.array([entry.name for entry in entries], object),
        speakers=np.array([entry.speaker for entry in entries], object),
        seconds=np.array([side.quality.speech_s if side else 0.0 for side in sides]),
        columns={
            column: np.array([entry.columns.get(column, "") for entry in entries], object)
            for column in columns
        },
    )
