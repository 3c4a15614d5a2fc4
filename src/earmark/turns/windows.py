"""Cutting speech into windows that are each likely to hold one voice."""

import numpy as np

from earmark.features.activity import STEP_S, moving_mean

# A shorter window says too little of its voice, and a longer one hides a brief turn.
_SHORTEST_STEPS, _LONGEST_STEPS = round(1.0 / STEP_S), round(1.8 / STEP_S)
FEWEST_STEPS = 2 * _SHORTEST_STEPS  # that can be cut in two
_PAUSE_REACH_STEPS = 4


def quietness(power: np.ndarray) -> np.ndarray:
    """(steps,) of power -> how much like a pause each step's surroundings are, in dB."""
    return np.asarray(-10 * np.log10(moving_mean(power, _PAUSE_REACH_STEPS) + 1e-20))


def window_edges(quiet: np.ndarray) -> np.ndarray:
    """The steps at which windows begin, and then the end. Voices change at pauses, if anywhere."""
    edges = [0]
    while (left := len(quiet) - edges[-1]) >= FEWEST_STEPS:
        first = edges[-1] + _SHORTEST_STEPS
        last = edges[-1] + min(_LONGEST_STEPS, left - _SHORTEST_STEPS)
        edges.append(first + int(quiet[first : last + 1].argmax()))
    return np.array([*edges, len(quiet)])
