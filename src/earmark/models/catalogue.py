"""The models that Earmark knows by name. An entry never changes once it is released."""

from dataclasses import dataclass
from math import inf
from typing import Literal

from earmark.errors import UsageError


@dataclass(frozen=True)
class Inputs:
    """The Kaldi filterbanks that a model takes, as (batch, frames, bins)."""

    bins: int = 80
    window: Literal["povey", "hamming"] = "povey"
    scale: float = 1.0
    subtract_mean: bool = True

    def __post_init__(self) -> None:
        if not (
            type(self.bins) is int
            and 1 <= self.bins <= 128
            and self.window in ("povey", "hamming")
            and 0 < self.scale < inf
            and type(self.subtract_mean) is bool
        ):
            raise UsageError(
                "a model takes 1 to 128 bins, a povey or hamming window, scale > 0, "
                "and subtract_mean = true or false"
            )
        object.__setattr__(self, "scale", float(self.scale))

    def identity(self) -> dict[str, object]:
        """For fingerprints. A new option belongs here only where it is not at its default."""
        return {
            "bins": self.bins,
            "window": self.window,
            "scale": self.scale,
            "subtract_mean": self.subtract_mean,
        }


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    revision: str
    size: int
    sha256: str


@dataclass(frozen=True)
class CatalogueModel:
    """Without a `hub` file, the model is inside the package.

    With `by_output`, any export that gives the shipped output on a fixed input counts as it.
    """

    inputs: Inputs
    hub: HubFile | None = None
    by_output: bool = False


CATALOGUE = {
    "builtin": CatalogueModel(Inputs(bins=72, scale=32768, subtract_mean=False)),
    "campplus": CatalogueModel(
        Inputs(),
        HubFile(
            "csukuangfj/speaker-embedding-models",
            "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
            "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
            28_281_164,
            "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
        ),
        by_output=True,
    ),
    "resnet34": CatalogueModel(
        Inputs(window="hamming", scale=32768),
        HubFile(
            "Wespeaker/wespeaker-voxceleb-resnet34-LM",
            "voxceleb_resnet34_LM.onnx",
            "f0c48c298fd835726c27956a5d617bad7115627e",
            26_530_309,
            "7bb2f06e9df17cdf1ef14ee8a15ab08ed28e8d0ef5054ee135741560df2ec068",
        ),
    ),
}
