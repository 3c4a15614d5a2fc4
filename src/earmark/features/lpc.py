"""Linear prediction by the autocorrelation method."""

import numpy as np


def autocorrelation(frames: np.ndarray, *, order: int) -> np.ndarray:
    """(frames, length) -> (frames, order + 1), for lags 0 to `order`."""
    length = frames.shape[1]
    wide = frames.astype(np.float64, copy=False)
    lags = [np.vecdot(wide[:, lag:], wide[:, : length - lag]) for lag in range(order + 1)]
    return np.stack(lags, axis=1)


def levinson_durbin(correlations: np.ndarray) -> np.ndarray:
    """(frames, order + 1) -> (frames, order) of a, with x[n] predicted as sum a[k] x[n - 1 - k].

    A silent frame gives zeros.
    """
    order = correlations.shape[1] - 1
    predictor = np.zeros((len(correlations), order))
    # A trace of white noise keeps pure tones and digital silence solvable.
    error = correlations[:, 0] * (1 + 1e-12) + 1e-30
    for step in range(order):
        known = predictor[:, :step]
        reflection = (
            correlations[:, step + 1] - np.vecdot(known, correlations[:, step:0:-1])
        ) / error
        known -= reflection[:, None] * known[:, ::-1]
        predictor[:, step] = reflection
        error = error * (1 - reflection**2)
    return predictor


def lpc(frames: np.ndarray, *, order: int) -> np.ndarray:
    """(frames, length), already windowed -> (frames, order) predictor coefficients."""
    return levinson_durbin(autocorrelation(frames, order=order))


def lpc_cepstra(predictor: np.ndarray) -> np.ndarray:
    """(frames, order) -> the all-pole filter's cepstra: c[n] = a[n] + sum k/n c[k] a[n - k]."""
    cepstra = predictor.copy()
    for n in range(2, predictor.shape[1] + 1):
        terms = cepstra[:, : n - 1] * predictor[:, n - 2 :: -1]
        cepstra[:, n - 1] += terms @ (np.arange(1, n) / n)
    return cepstra
