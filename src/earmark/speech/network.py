"""A small network that tells speech from other sound, and hears noise and reverberation."""

import hashlib
from functools import cache
from importlib.resources import files

import numpy as np

from earmark.packing import Arrays, unpack
from earmark.speech.bands import MEL, MEL_BANDS, VOICE
from earmark.speech.levels import local_peak

POOLED_FRAMES = 2
DILATIONS = (1, 1, 2, 4, 8)
REACH_FRAMES = POOLED_FRAMES * (1 + sum(DILATIONS))
DB_PER_UNIT = 10  # the network gives its two ratios in bels
_FLOOR = 1e-6


def network_input(power: np.ndarray) -> np.ndarray:
    """`band_power` -> (frames / 2, 2 * MEL_BANDS), whatever the gain."""
    pairs = -(-len(power) // POOLED_FRAMES)
    relative = np.full((pairs * POOLED_FRAMES, MEL_BANDS), _FLOOR, np.float32)
    peak = np.maximum(local_peak(power[:, VOICE]), power[:, MEL].max(axis=1, initial=0) * _FLOOR)
    relative[: len(power)] += power[:, MEL] / (peak[:, None] + 1e-20)
    scaled: np.ndarray = np.log(relative / _FLOOR).reshape(pairs, POOLED_FRAMES * MEL_BANDS) / 6
    return scaled


def network_output(power: np.ndarray, weights: Arrays | None = None) -> np.ndarray:
    """`band_power` -> (3, frames): the log odds of speech, SNR in dB, and clarity in dB."""
    weights, hidden = weights or _shipped_weights(), network_input(power)
    for layer, dilation in enumerate(DILATIONS):
        before, mixed, after = hidden @ weights[f"kernel{layer}"]
        mixed += weights[f"bias{layer}"]
        mixed[dilation:] += before[:-dilation]
        mixed[:-dilation] += after[dilation:]
        np.maximum(mixed, 0, out=mixed)
        hidden = mixed + hidden if layer else mixed
    outputs = (hidden @ weights["output"] + weights["output_bias"]) * (1, DB_PER_UNIT, DB_PER_UNIT)
    return np.repeat(outputs, POOLED_FRAMES, axis=0)[: len(power)].T


@cache
def weights_digest() -> str:
    return hashlib.sha256(_packed_weights()).hexdigest()[:16]


@cache
def _packed_weights() -> bytes:
    return (files("earmark") / "data" / "detector.safetensors").read_bytes()


@cache
def _shipped_weights() -> Arrays:
    with unpack("speech detector", _packed_weights()) as (_, weights):
        return weights
