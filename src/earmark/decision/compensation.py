"""Takes out of an embedding the shift that a telephone, noise or a room gives to every voice."""

from collections.abc import Sequence

import numpy as np

from earmark.decision.side import Side
from earmark.methods.embedding import unit


def impairments(sides: Sequence[Side]) -> np.ndarray:
    """(sides, 3): the telephone band, roughness, and the two together."""
    narrow, rough = np.array(
        [(side.quality.narrow, side.quality.roughness) for side in sides], np.float32
    ).T
    return np.column_stack([narrow, rough, narrow * rough])


def compensate(vectors: np.ndarray, sides: Sequence[Side], shifts: np.ndarray) -> np.ndarray:
    """`shifts` is (3, dims): the direction in which each impairment moves an embedding."""
    return unit(vectors - impairments(sides) @ shifts)


def fit_shifts(vectors: np.ndarray, sides: Sequence[Side], voices: np.ndarray) -> np.ndarray:
    """Least squares within each numbered voice, so that who was heard where does not enter."""

    def within_voice(values: np.ndarray) -> np.ndarray:
        totals = np.zeros((voices.max() + 1, values.shape[1]))
        np.add.at(totals, voices, values)
        centred: np.ndarray = values - (totals / np.bincount(voices)[:, None])[voices]
        return centred

    shifts = np.linalg.lstsq(within_voice(impairments(sides)), within_voice(vectors), rcond=0.01)[0]
    return np.asarray(shifts, np.float32)
