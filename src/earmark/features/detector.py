"""A small network that tells speech from other sound, and hears noise and reverberation."""

from functools import cache
from importlib.resources import files

import numpy as np

from earmark.features.activity import peak_power
from earmark.packing import Arrays, unpack

BANDS = 32
POOLED_FRAMES = 2
DILATIONS = (1, 1, 2, 4, 8)
DB_PER_UNIT = 10  # the network gives its two ratios in bels
_FLOOR = 1e-6
# Overlapping blocks give the same result, in bounded memory.
_BLOCK, _REACH = 2048, sum(DILATIONS)


def detector_input(mel_power: np.ndarray) -> np.ndarray:
    """(frames, BANDS) of power -> (frames / 2, 2 * BANDS), whatever the gain."""
    pairs = -(-len(mel_power) // POOLED_FRAMES)
    relative = np.full((pairs * POOLED_FRAMES, BANDS), _FLOOR, np.float32)
    relative[: len(mel_power)] += mel_power / (peak_power(mel_power.sum(axis=1)) + 1e-20)
    scaled: np.ndarray = np.log(relative / _FLOOR).reshape(pairs, POOLED_FRAMES * BANDS) / 6
    return scaled


def detect(mel_power: np.ndarray, weights: Arrays | None = None) -> np.ndarray:
    """(frames, BANDS) -> (3, frames): the log odds of speech, SNR in dB, and clarity in dB."""
    weights = weights or _shipped_weights()
    inputs, blocks = detector_input(mel_power), []
    for start in range(0, max(len(inputs), 1), _BLOCK):
        lead = min(start, _REACH)
        block = _network(inputs[start - lead : start + _BLOCK + _REACH], weights)
        blocks.append(block[lead : lead + _BLOCK])
    outputs = np.concatenate(blocks) * (1, DB_PER_UNIT, DB_PER_UNIT)
    return np.repeat(outputs, POOLED_FRAMES, axis=0)[: len(mel_power)].T


def _network(hidden: np.ndarray, weights: Arrays) -> np.ndarray:
    for layer, dilation in enumerate(DILATIONS):
        before, mixed, after = hidden @ weights[f"kernel{layer}"]
        mixed += weights[f"bias{layer}"]
        mixed[dilation:] += before[:-dilation]
        mixed[:-dilation] += after[dilation:]
        np.maximum(mixed, 0, out=mixed)
        hidden = mixed + hidden if layer else mixed
    outputs: np.ndarray = hidden @ weights["output"] + weights["output_bias"]
    return outputs


@cache
def _shipped_weights() -> Arrays:
    packed = (files("earmark") / "data" / "detector.safetensors").read_bytes()
    with unpack("speech detector", packed) as (_, weights):
        return weights
