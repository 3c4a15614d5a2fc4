"""An experiment's trials, scored in their stores."""

from collections.abc import Iterable, Sequence

import numpy as np

from earmark.decision.population import Claims
from earmark.decision.rule import Query
from earmark.decision.side import Side
from earmark.evaluation.corpus import InputError
from earmark.evaluation.experiment import Experiment, PlannedSide
from earmark.evaluation.sides import MadeSides
from earmark.evaluation.stores import DrawnStore
from earmark.evaluation.summary import ScoredTrials, Sides, SideTable
from earmark.system import System


def score_trials(
    system: System,
    experiment: Experiment,
    made: MadeSides,
    stores: Iterable[DrawnStore],
    *,
    far: float | None = None,
) -> ScoredTrials:
    """A trial without a template or a store stays in, below every score, and is a retry."""
    trials, names = experiment.trials, [entry.speaker for entry in experiment.references]
    probes, columns = _present(made.probes)
    columns = columns[trials.probe]
    score, llr = np.full(len(columns), -np.inf), np.zeros(len(columns))
    judged, accepted, rejected = np.zeros((3, len(columns)), bool)
    for held, population in stores:
        references, rows = _present([made.references[at] for at in held])
        row_of = np.full(len(names), -1, np.int32)
        row_of[held] = rows
        rows = row_of[trials.reference]
        if (own := (rows >= 0) & (columns >= 0)).any():
            claims = Claims(population, [names[at] for at in held if made.references[at]])
            found = system.score(
                references, probes, (rows[own], columns[own]), claims=claims, query=Query(far=far)
            )
            score[own], llr[own], judged[own], accepted[own], rejected[own] = vars(found).values()
    if not np.isfinite(score).any():
        raise InputError(
            experiment.origin, [f"no trial could be scored; for one, {made.failures[0]}"]
        )
    settled = made.enrolled[trials.reference] & made.screened[trials.probe]
    has_verdicts = system.calibration is not None or judged.any()
    return ScoredTrials(
        method=system.name,
        scores=score,
        targets=trials.target,
        sides=Sides(
            _side_table(experiment.references, made.references),
            _side_table(experiment.probes, made.probes),
            trials.reference,
            trials.probe,
        ),
        llr=llr if has_verdicts else None,
        accepted=accepted & settled if has_verdicts else None,
        rejected=rejected & settled if has_verdicts else None,
        columns=experiment.columns,
        no_template={
            "recordings": len(made.failures),
            "references": made.references.count(None),
            "probes": made.probes.count(None),
        },
        failure_to_enrol=float(1 - made.enrolled.mean()),
    )


def _present(sides: Sequence[Side | None]) -> tuple[list[Side], np.ndarray]:
    """The sides that exist, and each original's index among them, or -1."""
    exists = np.array([side is not None for side in sides])
    return list(filter(None, sides)), np.where(exists, exists.cumsum() - 1, -1).astype(np.int32)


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
