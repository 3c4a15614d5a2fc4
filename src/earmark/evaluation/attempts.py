"""Probes joined into attempts, and judged by the rules of `decision/evidence.py`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from earmark.decision import evidence
from earmark.decision.takes import Take
from earmark.evaluation.experiment import Experiment, Trials
from earmark.evaluation.scoring import score_trials
from earmark.evaluation.sides import MadeSides
from earmark.evaluation.stores import DrawnStore
from earmark.evaluation.summary import ScoredTrials
from earmark.system import System


@dataclass
class _Attempt:
    unheard: list[Take]
    parts: list[Take] = field(default_factory=list)
    looked_s: float = 0

    @property
    def speech_s(self) -> float:
        return sum(part.quality.speech_s for part in self.parts)


def score_attempts(
    system: System,
    experiment: Experiment,
    made: MadeSides,
    stores: Iterable[DrawnStore],
    tries: int,
) -> ScoredTrials:
    """A trial for each attempt of up to `tries` probes. Its score is that of all its speech.

    As in the service, no attempt is rejected early.
    """
    groups, stores = _grouped(experiment, tries), list(stores)
    joined = _joined(experiment, groups)
    attempts = [
        _Attempt([probe for at in group if made.screened[at] and (probe := made.probes[at])])
        for group in groups
    ]
    # What no gate lets through keeps its raw score.
    latest = [made.probes[group[0]] for group in groups]
    far = system.far * evidence.share_of_a_look(system.method)
    accepted = np.zeros(len(joined.trials.target), bool)
    for _ in range(max(map(len, groups))):
        _hear_next(system, attempts)
        due = np.array([_look(attempt) for attempt in attempts])
        for at in np.flatnonzero(due).tolist():
            latest[at] = evidence.pooled_probe(system.method, attempts[at].parts)
        sides = replace(made, probes=list(latest), screened=due)
        found = score_trials(system, joined, sides, stores, far=far)
        if found.accepted is not None:
            accepted |= found.accepted
    return (
        found if found.accepted is None else replace(found, accepted=accepted, rejected=~accepted)
    )


def _grouped(experiment: Experiment, tries: int) -> list[list[int]]:
    """Probes of one speaker and session. One whose speaker is not named stays alone."""
    sessions = defaultdict(list)
    for at, probe in enumerate(experiment.probes):
        sessions[(probe.speaker, probe.session) if probe.speaker else at].append(at)
    return [own[at : at + tries] for own in sessions.values() for at in range(0, len(own), tries)]


def _joined(experiment: Experiment, groups: Sequence[Sequence[int]]) -> Experiment:
    """An attempt meets the references that its first probe meets."""
    attempt_of, trials = np.full(len(experiment.probes), -1, np.int32), experiment.trials
    attempt_of[[group[0] for group in groups]] = range(len(groups))
    kept = attempt_of[trials.probe] >= 0
    return replace(
        experiment,
        probes=[experiment.probes[group[0]] for group in groups],
        trials=Trials(trials.reference[kept], attempt_of[trials.probe[kept]], trials.target[kept]),
        columns={
            name: (labels, codes[kept]) for name, (labels, codes) in experiment.columns.items()
        },
    )


def _hear_next(system: System, attempts: Sequence[_Attempt]) -> None:
    heard = [(each, each.unheard.pop(0)) for each in attempts if each.unheard]
    heard = [
        (each, probe)
        for each, probe in heard
        if not evidence.is_copy(system.scorer, probe, each.parts)
    ]
    llrs = np.full(len(heard), np.inf)
    later = [at for at, (each, _) in enumerate(heard) if each.parts]
    if later and system.calibration and system.method.symmetric:
        earlier = [evidence.pooled_probe(system.method, heard[at][0].parts) for at in later]
        pairs = np.arange(len(later)), np.arange(len(later))
        llrs[later] = system.score(earlier, [heard[at][1] for at in later], pairs).llr
    for (each, probe), llr in zip(heard, llrs, strict=True):
        if llr >= evidence.LEAST_LLR_OF_ONE_VOICE:
            each.parts.append(probe)
        if each.speech_s >= evidence.MOST_SPEECH_S:
            each.unheard.clear()


def _look(attempt: _Attempt) -> bool:
    """Whether one is due. If so, it counts as taken."""
    is_due = evidence.look_is_due(attempt.speech_s, attempt.looked_s) or not attempt.unheard
    if is_due := is_due and attempt.speech_s > attempt.looked_s:
        attempt.looked_s = attempt.speech_s
    return is_due
