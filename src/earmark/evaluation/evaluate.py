"""Run an experiment through the very systems that verify."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from earmark.decision.evidence import MOST_RECORDINGS
from earmark.decision.population import FEWEST_MEMBERS
from earmark.errors import UsageError
from earmark.evaluation.attempts import score_attempts
from earmark.evaluation.experiment import Experiment
from earmark.evaluation.scoring import score_trials
from earmark.evaluation.sides import Failure, make_sides
from earmark.evaluation.stores import drawn_stores
from earmark.evaluation.summary import ScoredTrials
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
    store_size: int | None = None,
    tries: int = 1,
    workers: Workers | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> list[Evaluation]:
    """Score an experiment, with the verdicts that enrolling and then verifying would give.

    Args:
        systems: Those to compare. They share one pass over the audio.
        experiment: From `read_experiment`.
        store_size: Enrol the speakers in stores of this size, each of which meets all impostors.
            By default all are in one. A size of 1 gives what `compare` would say.
        tries: Up to so many probes of one speaker and session are one attempt.
        workers: Where the work runs. By default, in one process for each core.
        cache: A folder that keeps templates for later runs.

    Returns:
        A result for each system. A recording that fails is in its `failures`, and is no error.

    Raises:
        UsageError: `store_size` or `tries` is out of range.
        FormatError: No trial could be scored.

    Examples:
        >>> from earmark.evaluation.readers import read_experiment
        >>> from earmark.evaluation.workers import Workers
        >>> experiment = read_experiment("list.tsv")
        >>> (result,) = evaluate([voices.system], experiment, workers=Workers(jobs=1))
        >>> len(result.trials.scores), result.failures
        (4, [])
    """
    if store_size is not None and store_size < 1:
        raise UsageError(f"a store holds at least 1 speaker, not {store_size}")
    if not 1 <= tries <= MOST_RECORDINGS:
        raise UsageError(f"an attempt has 1 to {MOST_RECORDINGS} tries, not {tries}")
    score = partial(score_attempts, tries=tries) if tries > 1 else partial(score_trials)
    references = [entry.recordings for entry in experiment.references]
    probes = [entry.recordings[0] for entry in experiment.probes]
    firsts = {entry.speaker: at for at, entry in reversed(list(enumerate(experiment.references)))}
    has_population = min(store_size or len(firsts), len(firsts)) >= FEWEST_MEMBERS
    members = set(firsts.values()) if has_population else set()
    made = make_sides(
        systems, references, probes, with_pieces=members, screen=True, workers=workers, cache=cache
    )
    return [
        Evaluation(
            score(system, experiment, sides, drawn_stores(system, experiment, sides, store_size)),
            sides.failures,
            [experiment.references[at].name for at in np.flatnonzero(~sides.enrolled).tolist()],
        )
        for system, sides in zip(systems, made, strict=True)
    ]
