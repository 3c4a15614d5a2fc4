"""Two weighted linear fits, each on (terms, trials) whose first term is constant."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

_RIDGE = 1e-4
_Loss = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def fit_quantile(
    terms: np.ndarray, values: np.ndarray, weights: np.ndarray, level: float
) -> np.ndarray:
    """Coefficients of the plane that has the share `level` of the values below it."""
    centre, spread = np.quantile(values, level), values.std() + 1e-9
    scaled = ((values - centre) / spread).astype(np.float32)
    rounding, tail = 0.05, min(level, 1 - level)

    def pinball(fitted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        error = scaled - fitted
        size = np.sqrt(error * error + rounding**2)
        return (size / 2 + (level - 0.5) * error) / tail, (0.5 - level - error / size / 2) / tail

    coefficients: np.ndarray = _fit(terms, weights, pinball) * spread
    coefficients[0] += centre
    return coefficients


def fit_logistic(
    terms: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    *,
    ridge: float = _RIDGE,
    precise: bool = False,
) -> np.ndarray:
    """Coefficients of the log odds of a target: an llr, if the classes are weighted alike.

    `ridge` penalises the mean square of the log odds. A `precise` fit is slower, and converges in
    double precision.
    """
    signs = np.where(targets, np.float32(-1), np.float32(1))

    def cross_entropy(fitted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.logaddexp(0, signs * fitted), signs * expit(signs * fitted)

    return _fit(terms, weights, cross_entropy, ridge=ridge, precise=precise)


def _fit(
    terms: np.ndarray,
    weights: np.ndarray,
    loss: _Loss,
    *,
    ridge: float = _RIDGE,
    precise: bool = False,
) -> np.ndarray:
    """Minimise in whitened terms: that takes few steps, and ignores terms that never vary."""
    dtype = np.float64 if precise else np.float32
    stop = {"ftol": 1e-14, "gtol": 1e-10} if precise else {"ftol": 1e-6}
    weights = (weights / weights.sum()).astype(dtype)
    sample = terms[:, :: 1 + terms.shape[1] // 100_000].astype(np.float64)
    scale = np.sqrt((sample**2).mean(axis=1, keepdims=True)) + 1e-12
    values, axes = np.linalg.eigh((sample / scale) @ (sample / scale).T / sample.shape[1])
    kept = values > 1e-6
    whitening = axes[:, kept] / np.sqrt(values[kept]) / scale
    white = whitening.T.astype(dtype) @ terms

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        losses, slopes = loss(point.astype(dtype) @ white)
        value = np.sum(weights * losses, dtype=np.float64) + ridge * point @ point
        return float(value), white @ (weights * slopes) + 2 * ridge * point

    best = minimize(objective, np.zeros(kept.sum()), jac=True, method="L-BFGS-B", options=stop)
    coefficients: np.ndarray = whitening @ best.x
    return coefficients
