"""The arithmetic of 8-bit layers: a scale for each channel's values, and weights that suit it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_PLANAR_REACH = 0.8  # of the highest peak: clipping the rarest values buys finer steps for the rest


class Scale(NamedTuple):
    """For each channel, value = step * (byte - zero); `mean` is its mean on the examples."""

    step: np.ndarray
    zero: np.ndarray
    mean: np.ndarray

    @classmethod
    def fitted(cls, peak: np.ndarray, mean: np.ndarray, *, planar: bool, signed: bool) -> "Scale":
        if planar:  # residual sums take one step for all channels
            reach = np.full_like(peak, _PLANAR_REACH * peak.max())
        else:  # a channel that the examples left quiet may be loud for another voice
            reach = np.sqrt(peak.clip(min=np.median(peak) / 2) * peak.max())
        zero = 128 if signed else 0
        return cls(reach / (255 - zero), np.full(len(peak), zero, np.uint8), mean)

    @classmethod
    def joined(cls, scales: Sequence["Scale"]) -> "Scale":
        return cls(*map(np.concatenate, zip(*scales, strict=True)))


class Kernel(NamedTuple):
    """For each output channel, byte = unit * (weights . input bytes + bias)."""

    weights: np.ndarray
    unit: np.ndarray
    bias: np.ndarray


def kernel(weights: np.ndarray, bias: np.ndarray, source: Scale, target: Scale) -> Kernel:
    """A convolution from bytes to bytes. `weights` is (outputs, inputs or 1 if depthwise, ...).

    Padding adds the byte 0, so a padded convolution needs an unsigned source.
    """
    step, zero, mean = (each.reshape(-1, weights.shape[1], 1) for each in source)
    real = weights.reshape(*weights.shape[:2], -1).astype(np.float64)
    exact = real * step / target.step[:, None, None]
    mean_output = ((real * mean).sum(axis=(1, 2)) + bias) / target.step + target.zero
    # Without VNNI, x86 adds the products of two neighbouring inputs in 16 bits. Bounding each
    # pair's sum prevents that overflow, and keeps nearly a bit more than halving every weight.
    pairs = np.add.reduceat(exact, range(0, exact.shape[1], 2), axis=1)
    largest = np.abs(np.hstack([exact, pairs])).max(axis=(1, 2))
    # Where the weights all but vanish, the bias must still fit in 32 bits.
    unit = np.maximum(largest / 127, (1 + np.abs(mean_output)) / 2**30)
    rounded = np.round(exact / unit[:, None, None])
    # The bias takes up the mean error of rounding, which pooling over time would never shrink.
    offset = mean_output / unit - (rounded * (mean / step + zero)).sum(axis=(1, 2))
    return Kernel(
        rounded.astype(np.int8).reshape(weights.shape),
        unit.astype(np.float32),
        np.round(offset).astype(np.int32),
    )
