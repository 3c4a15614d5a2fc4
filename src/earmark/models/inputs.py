"""What a model takes, and how a recording becomes that."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, fields
from math import inf
from typing import Any, ClassVar, get_args

import numpy as np

from earmark.audio import RATE, Audio
from earmark.errors import UsageError
from earmark.features import fbank, nemo
from earmark.features.cepstra import subtract_mean

_RATES = range(8000, 48_001)
_BINS = range(1, 129)
_LONGEST_S = 600
_DEVIATION_GUARD = 1e-5  # NeMo's own


@dataclass(frozen=True, kw_only=True)
class Inputs(ABC):
    """A model hears audio at its `rate`, in windows that last from `shortest_s` to `longest_s`."""

    features: ClassVar[str]
    _always_in_identity: ClassVar[tuple[str, ...]] = ("features",)

    rate: int = RATE
    shortest_s: float = 0.0
    longest_s: float = 12.0

    def __post_init__(self) -> None:
        for option in fields(self):
            value, kind = getattr(self, option.name), type(option.default)
            if kind is float and type(value) is int:
                object.__setattr__(self, option.name, float(value))
            elif type(value) is not kind:
                raise UsageError(
                    f"{option.name} takes a value like {option.default}, not {value!r}"
                )
        _require(self.rate in _RATES, f"rate must be {_RATES.start} to {_RATES[-1]}")
        _require(0.5 <= self.longest_s <= _LONGEST_S, f"longest_s must be 0.5 to {_LONGEST_S}")
        _require(0 <= self.shortest_s <= self.longest_s, "shortest_s must be 0 to longest_s")

    @property
    @abstractmethod
    def step_s(self) -> float:
        """The time from one row of the track to the next."""

    @abstractmethod
    def track(self, audio: Audio) -> np.ndarray:
        """The features of a recording at this `rate`, with time as their first axis."""

    def arranged(self, window: np.ndarray) -> np.ndarray:
        """With its axes in the model's order."""
        return window

    def windows(self, track: np.ndarray) -> list[np.ndarray]:
        """Equal ones. Where they would be too short, they overlap, or else the speech repeats."""
        shortest, longest = (round(s / self.step_s) for s in (self.shortest_s, self.longest_s))
        count = -(-len(track) // longest)
        if len(track) // count >= shortest:
            return np.array_split(track, count)
        starts = np.linspace(0, max(len(track) - shortest, 0), count).astype(int)
        return [track.take(np.arange(at, at + shortest), axis=0, mode="wrap") for at in starts]

    def settings(self) -> dict[str, Any]:
        return {"features": self.features, **asdict(self)}

    def identity(self) -> dict[str, Any]:
        """For fingerprints. An option at its default is left out, so that new ones change none."""
        defaults = type(self)().settings()
        return {
            name: value
            for name, value in self.settings().items()
            if name in self._always_in_identity or value != defaults[name]
        }


@dataclass(frozen=True, kw_only=True)
class KaldiFilterbanks(Inputs):
    """`scale` multiplies the samples. Each bin's mean is taken over the whole recording."""

    features = "kaldi"
    _always_in_identity = "bins", "window", "scale", "subtract_mean"

    bins: int = 80
    window: fbank.Window = "povey"
    scale: float = 1.0
    subtract_mean: bool = True
    bins_first: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_spectrum(self.bins, self.window, get_args(fbank.Window))
        _require(0 < self.scale < inf, "scale must be over 0")

    @property
    def step_s(self) -> float:
        return fbank.STEP_S

    def track(self, audio: Audio) -> np.ndarray:
        track = fbank.fbank(audio, bins=self.bins, window=self.window, scale=self.scale)
        return subtract_mean(track) if self.subtract_mean else track

    def arranged(self, window: np.ndarray) -> np.ndarray:
        return window.T if self.bins_first else window


@dataclass(frozen=True, kw_only=True)
class NemoMels(Inputs):
    """With `standardise`, each bin gets a mean of 0 and a deviation of 1 over the recording."""

    features = "nemo"

    bins: int = 80
    window: nemo.Window = "hann"
    frame_ms: int = 25
    step_ms: int = 10
    standardise: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_spectrum(self.bins, self.window, get_args(nemo.Window))
        _require(1 <= self.step_ms <= self.frame_ms <= 64, "frame_ms must be step_ms to 64")

    @property
    def step_s(self) -> float:
        return self.step_ms / 1000

    def track(self, audio: Audio) -> np.ndarray:
        times = {"frame_s": self.frame_ms / 1000, "step_s": self.step_s}
        track = nemo.nemo_mels(audio, bins=self.bins, window=self.window, **times)
        if self.standardise:
            track = subtract_mean(track) / (track.std(axis=0, ddof=1) + _DEVIATION_GUARD)
        return track

    def arranged(self, window: np.ndarray) -> np.ndarray:
        return window.T


@dataclass(frozen=True, kw_only=True)
class Waveform(Inputs):
    """Samples from -1 to 1, times `scale`."""

    features = "waveform"

    scale: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(0 < self.scale < inf, "scale must be over 0")

    @property
    def step_s(self) -> float:
        return 1 / self.rate

    def track(self, audio: Audio) -> np.ndarray:
        return audio.samples * np.float32(self.scale)


def described_inputs(features: str = "kaldi", **options: Any) -> Inputs:
    kinds = {kind.features: kind for kind in (KaldiFilterbanks, NemoMels, Waveform)}
    _require(features in kinds, f"features must be one of {', '.join(kinds)}, not {features!r}")
    known = [option.name for option in fields(kinds[features])]
    for name in options:
        _require(name in known, f"{features} features have no {name!r}, only {', '.join(known)}")
    return kinds[features](**options)


def _require_spectrum(bins: int, window: str, windows: tuple[str, ...]) -> None:
    _require(bins in _BINS, f"bins must be {_BINS.start} to {_BINS[-1]}")
    _require(window in windows, f"window must be {' or '.join(windows)}, not {window!r}")


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise UsageError(rule)
