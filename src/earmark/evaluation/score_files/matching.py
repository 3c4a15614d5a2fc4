"""The same trials in two files, by the names of their sides and in any order."""

import numpy as np

from earmark.evaluation.score_files.keys import TrialKey, positions


def score_rows(scored: TrialKey, scores: np.ndarray, key: TrialKey) -> np.ndarray:
    """For each trial of the key, the row of its score."""
    have = _numbered(scored, key)
    order = np.argsort(have)
    have = have[order]
    for_both = np.flatnonzero((have[1:] == have[:-1]) & (have[1:] >= 0))
    clashes = for_both[scores[order[for_both]] != scores[order[for_both + 1]]]
    if len(clashes):
        first, second = np.sort(order[clashes[0] : clashes[0] + 2])
        raise scored.table.error(
            second, f"line {scored.table.lines[first]} gives this trial another score"
        )
    wanted = _numbered(key, key)
    # Searching in order stays in the processor's cache, which is many times faster.
    rising = np.argsort(wanted)
    found = np.empty_like(rising)
    found[rising] = np.searchsorted(have[:-1], wanted[rising])
    del rising
    if len(missing := np.flatnonzero(have[found] != wanted)):
        row = missing[0]
        pair = f"{key.references[key.reference[row]]!r} against {key.probes[key.probe[row]]!r}"
        cause = f"{scored.table.path} has no score for {pair}"
        raise key.table.error(row, f"{cause} ({len(missing):,} of {len(wanted):,} trials lack one)")
    return np.asarray(order[found])


def shared_trials(trials: TrialKey, other: TrialKey) -> int:
    """How many of these trials the other file has too."""
    return int(np.isin(_numbered(trials, other), _numbered(other, other)).sum())


def _numbered(trials: TrialKey, key: TrialKey) -> np.ndarray:
    """One number for each pair of the key's names, and -1 for a trial with another name."""
    reference, probe = trials.reference, trials.probe
    if trials is not key:
        reference = positions(trials.references, key.references)[reference]
        probe = positions(trials.probes, key.probes)[probe]
    return np.where(
        (reference < 0) | (probe < 0), -1, reference * np.int64(len(key.probes)) + probe
    )
