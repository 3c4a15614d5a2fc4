"""Where exactly the voice changes. A window is too long to say, and more windows would be slow.

So each voice gets a Gaussian over its log spectra, and a change moves to the step that best
explains the sound around it.
"""

import numpy as np

_MODELLED_STEPS = 6000  # two minutes of a voice tell as much as an hour
_PRIOR_STEPS = 150  # the weight of all voices' covariance beside a voice's own
_MOST_EVIDENCE = 3.0  # nats from one step, so that a click cannot move a change
_PAUSE_NATS_PER_DB = 0.5
_RIDGE = 1e-3


def refined_changes(
    spectra: np.ndarray, quiet: np.ndarray, edges: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The steps at which turns begin and the last ends, and each turn's voice.

    `spectra` is (steps, bands), and `labels` has a voice for each window between the `edges`.
    """
    firsts = np.flatnonzero(np.diff(labels, prepend=-1))
    starts, voices = np.append(edges[firsts], edges[-1]), labels[firsts]
    by_step = labels.repeat(np.diff(edges))
    shared = np.cov(_sampled(spectra).T) + _RIDGE * np.eye(spectra.shape[1])
    models = [_Gaussian(spectra[by_step == voice], shared) for voice in range(labels.max() + 1)]
    for turn, first in enumerate(firsts[1:], 1):
        start, end = max(edges[first - 1], starts[turn - 1]) + 1, edges[first + 1]
        before, after = (
            models[voice].log_density(spectra[start:end]) for voice in voices[turn - 1 : turn + 1]
        )
        evidence = (before - after).clip(-_MOST_EVIDENCE, _MOST_EVIDENCE)
        fit = evidence.cumsum() - evidence + _PAUSE_NATS_PER_DB * quiet[start:end]
        starts[turn] = start + fit.argmax()
    return starts, voices


class _Gaussian:
    def __init__(self, spectra: np.ndarray, shared: np.ndarray) -> None:
        spectra = _sampled(spectra)
        own = len(spectra) / (len(spectra) + _PRIOR_STEPS)
        self._mean = spectra.mean(axis=0)
        self._whitening = np.linalg.inv(
            np.linalg.cholesky(own * np.cov(spectra.T) + (1 - own) * shared)
        ).T

    def log_density(self, spectra: np.ndarray) -> np.ndarray:
        """But for a constant."""
        whitened = (spectra - self._mean) @ self._whitening
        return np.asarray(
            np.log(self._whitening.diagonal()).sum() - np.vecdot(whitened, whitened) / 2
        )


def _sampled(spectra: np.ndarray) -> np.ndarray:
    return spectra[:: 1 + len(spectra) // _MODELLED_STEPS]
