"""A trial list, scored from anyone's embeddings."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np

from earmark.decision.normalisation import NORMALISATIONS, Normalisation
from earmark.errors import MismatchError, UsageError
from earmark.evaluation.embeddings.back_ends import BackEnd, fit_back_end
from earmark.evaluation.embeddings.files import Source, paths_of, read_embeddings
from earmark.evaluation.embeddings.matching import match_speakers, match_trials
from earmark.evaluation.embeddings.scores import Scores
from earmark.evaluation.embeddings.vectors import Embeddings
from earmark.evaluation.readers.named_trials import NamedTrials, read_named_trials
from earmark.evaluation.readers.speakers import read_speakers
from earmark.files import FilePath

_FEWEST_MEMBERS = 2  # One score has no deviation.

_log = logging.getLogger(__name__)


def score_embeddings(
    embeddings: Source,
    trials: FilePath | NamedTrials,
    *,
    enrolment: FilePath | None = None,
    cohort: Source | None = None,
    cohort_speakers: FilePath | Mapping[str, str] | None = None,
    back_end: Literal["cosine", "plda"] = "cosine",
    normalisation: Normalisation | None = None,
    top: int | None = None,
    length_norm: bool = True,
) -> Scores:
    """Score a trial list from embeddings. No audio is needed.

    Args:
        embeddings: Anything that `read_embeddings` takes.
        trials: A trial list of VoxCeleb, Kaldi or NIST, or a list of recordings.
        enrolment: A file that lists each reference's recordings.
        cohort: Embeddings of other speakers. Their mean is subtracted from every embedding.
        cohort_speakers: Who speaks in each of those: a file such as `utt2spk`, or a mapping.
        back_end: "cosine", or "plda", which is trained on the cohort and needs its speakers.
        normalisation: "as", "s", "z", "t" or "none". The default is "as" for cosine with a cohort,
            and otherwise "none".
        top: How many of each side's highest cohort scores AS-norm counts. The default is 7.5% of
            the cohort, and at least 20.
        length_norm: Whether embeddings are scaled to unit length before PLDA.

    Returns:
        The scores, as `values` in the list's order. They can be written, or `labelled` for metrics.

    Raises:
        FormatError: For a missing, ambiguous or unfit embedding, or a bad list, before any work.
        MismatchError: If the cohort is from another model.
        UsageError: For options that do not go together, or too small a cohort.

    Examples:
        >>> score_embeddings("voices.npz", "trials.txt").values.tolist()
        [1.0, 0.0]
    """
    with_plda, with_cohort = back_end == "plda", cohort is not None
    normalisation = normalisation or ("as" if with_cohort and not with_plda else "none")
    refusals = {
        "the back end must be cosine or plda": back_end not in ("cosine", "plda"),
        f"the normalisation must be one of {NORMALISATIONS}": normalisation not in NORMALISATIONS,
        "PLDA needs --cohort and --cohort-speakers": with_plda and cohort_speakers is None,
        "--cohort-speakers needs --cohort": cohort_speakers is not None and not with_cohort,
        "--norm needs --cohort": normalisation != "none" and not with_cohort,
        "--top is for AS-norm, which needs --cohort": top is not None and normalisation != "as",
        f"--top must be at least {_FEWEST_MEMBERS}": top is not None and top < _FEWEST_MEMBERS,
        "--no-length-norm is for PLDA": not (length_norm or with_plda),
    }
    if refusal := next(filter(refusals.get, refusals), None):
        raise UsageError(refusal)
    named = trials if isinstance(trials, NamedTrials) else read_named_trials(trials, enrolment)
    known = read_embeddings(embeddings)
    homes = [path if path.is_dir() else path.parent for path in paths_of(embeddings)]
    matched = match_trials(named, known.ids, list(dict.fromkeys([named.path.parent, *homes])))
    fitted = BackEnd()
    if cohort is not None:
        others = read_embeddings(cohort)
        _check_cohort(others, known, matched.rows)
        fitted = fit_back_end(
            others.vectors,
            _cohort_speakers(others, cohort_speakers),
            with_plda=with_plda,
            length_norm=length_norm,
            normalisation=normalisation,
            top=top,
        )
    name = "PLDA" if with_plda else "centred cosine" if with_cohort else "cosine"
    if normalisation != "none":
        name += f" with {normalisation.upper()}-norm"
    return Scores(named, fitted.score(known.vectors, matched).astype(np.float32), name)


def _check_cohort(cohort: Embeddings, known: Embeddings, used: np.ndarray) -> None:
    if (size := cohort.vectors.shape[1]) != (expected := known.vectors.shape[1]):
        raise MismatchError(
            f"the sizes are mixed: the cohort's embeddings have {size} numbers, "
            f"and the trials' have {expected}"
        )
    if len({cohort.fingerprint, known.fingerprint} - {""}) > 1:
        raise MismatchError(
            f"the cohort was made by another model ({cohort.method}) "
            f"than the trials' embeddings ({known.method})"
        )
    rows = {known.ids[row]: row for row in used.tolist()}
    if shared := sum(
        name in rows and np.array_equal(vector, known.vectors[rows[name]])
        for name, vector in zip(cohort.ids, cohort.vectors, strict=True)
    ):
        _log.warning("the cohort should be other speakers, but has %d of the trials' own", shared)


def _cohort_speakers(
    cohort: Embeddings, source: FilePath | Mapping[str, str] | None
) -> np.ndarray | None:
    speakers = None
    if isinstance(source, Mapping):
        speakers = match_speakers("the cohort", source.items(), cohort.ids)
    elif source is not None:
        speakers = match_speakers(source, read_speakers(Path(source)), cohort.ids)
    if (len(cohort.ids) if speakers is None else speakers.max() + 1) < _FEWEST_MEMBERS:
        raise UsageError(f"a cohort needs at least {_FEWEST_MEMBERS} speakers")
    return speakers
