"""Fit a system's calibration to labelled recordings, and test it on speakers that it held out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from earmark.decision.fitting.fit import MIN_SPEAKERS, fit_calibration
from earmark.decision.fitting.material import Domain, gathered
from earmark.decision.normalisation import Normalisation
from earmark.errors import CalibrationError
from earmark.evaluation.calibrate.conditions import ORDINARY, SESSION_S, Session, hear_domain
from earmark.evaluation.corpus import Corpus, Recording, Row
from earmark.evaluation.experiment import Experiment, Trials, plan_experiment
from earmark.evaluation.extraction import listen_to
from earmark.evaluation.scoring import score_trials
from earmark.evaluation.sides import Failure, MadeSides, make_sides
from earmark.evaluation.stores import drawn_stores
from earmark.evaluation.summary import ScoredTrials
from earmark.evaluation.workers import Workers
from earmark.speech import Speech, joined
from earmark.system import DEFAULT_FAR, System

FOLDS = 3
FEWEST_SPEAKERS = 2 * MIN_SPEAKERS
# More would cost time and memory, and move no threshold.
MAX_SPEAKERS, MAX_SESSIONS = 300, 3


@dataclass(frozen=True, eq=False)
class Calibrated:
    """`system` is fitted to everyone. Each trial in `held_out` is by a fit without its speakers."""

    system: System
    held_out: ScoredTrials
    failures: list[Failure]


def calibrate(
    system: System,
    corpus: Corpus,
    *,
    far: float = DEFAULT_FAR,
    normalisation: Normalisation | None = None,
    workers: Workers | None = None,
) -> Calibrated:
    """The method and its fingerprint are unchanged, so existing voiceprints stay valid."""
    workers, bare = workers or Workers(), replace(system, calibration=None, far=far)
    speakers = list(dict.fromkeys(row.speaker for row in corpus.rows))
    if len(speakers) < FEWEST_SPEAKERS:
        raise CalibrationError(
            f"{corpus.origin}: a calibration needs {FEWEST_SPEAKERS} speakers, not {len(speakers)}"
        )
    rng = np.random.default_rng(0)
    folds = {
        speakers[at]: n % FOLDS
        for n, at in enumerate(rng.permutation(len(speakers))[:MAX_SPEAKERS])
    }
    rows = [row for row in corpus.rows if row.speaker in folds]
    experiment = plan_experiment(replace(corpus, rows=rows))
    parts = dict(workers.map(_material, _sessions(rows), [bare]))
    material = gathered([domain for at in sorted(parts) for domain in parts[at]])
    calibration = fit_calibration(system.method, material, normalisation)
    if bare.far < calibration.lowest_far:
        raise CalibrationError(
            f"{corpus.origin}: these recordings support false-accept rates down to "
            f"{calibration.lowest_far:g}, not {bare.far:g}: add speakers, or raise --far"
        )

    def without(fold: int) -> System:
        others = gathered([each.among(lambda name: folds[name] != fold) for each in material])
        fitted = fit_calibration(
            system.method, others, normalisation, lowest_far=calibration.lowest_far
        )
        return replace(bare, calibration=fitted)

    references = [entry.recordings for entry in experiment.references]
    probes = [entry.recordings[0] for entry in experiment.probes]
    (made,) = make_sides([bare], references, probes, workers=workers)
    held_out = _held_out([without(fold) for fold in range(FOLDS)], folds, experiment, made)
    return Calibrated(replace(bare, calibration=calibration), held_out, made.failures)


_Job = tuple[str, str, list[Recording]]


def _sessions(rows: Sequence[Row]) -> list[_Job]:
    speakers: dict[str, dict[str, list[Recording]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        speakers[row.speaker][row.session].append(row.recording)
    return [
        (speaker, session, sessions[session])
        for speaker, sessions in speakers.items()
        for session in sorted(sessions, key=lambda name: -len(sessions[name]))[:MAX_SESSIONS]
    ]


def _material(systems: Sequence[System], job: _Job) -> list[Domain]:
    """Recordings that cannot serve are passed over here, and reported with the held-out trials."""
    speaker, session, recordings = job
    speeches: list[Speech] = []
    for recording in recordings:
        heard = listen_to([recording])[recording]
        if isinstance(heard, Speech) and heard.quality.speech_s:
            speeches.append(heard)
        if sum(speech.quality.speech_s for speech in speeches) >= SESSION_S:
            break
    if not speeches:
        return []
    methods, sessions = [systems[0].method], [Session(speaker, session, joined(speeches).audio)]
    return [hear_domain(methods, "own", condition, sessions)[0] for condition in ORDINARY]


def _held_out(
    systems: Sequence[System], folds: dict[str, int], experiment: Experiment, made: MadeSides
) -> ScoredTrials:
    """The trials within each fold, judged by that fold's system."""
    trials = experiment.trials
    claimed = np.array([folds[entry.speaker] for entry in experiment.references])[trials.reference]
    actual = np.array([folds[entry.speaker] for entry in experiment.probes])[trials.probe]
    kept = claimed == actual
    within = Trials(trials.reference[kept], trials.probe[kept], trials.target[kept])
    tested = replace(experiment, trials=within)
    # In stores of one, so that it is the calibration alone that is measured.
    scored = [score_trials(s, tested, made, drawn_stores(s, tested, made, 1)) for s in systems]
    own = {
        name: np.choose(claimed[kept], [getattr(each, name) for each in scored])
        for name in ("scores", "llr", "accepted", "rejected")
    }
    return replace(scored[0], **own)
