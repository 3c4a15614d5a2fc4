"""The models that Earmark knows by name. An entry never changes once it is released."""

from dataclasses import dataclass

from earmark.models.inputs import KaldiFilterbanks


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

    inputs: KaldiFilterbanks
    hub: HubFile | None = None
    by_output: bool = False


CATALOGUE = {
    "builtin": CatalogueModel(KaldiFilterbanks(bins=72, scale=32768, subtract_mean=False)),
    "campplus": CatalogueModel(
        KaldiFilterbanks(),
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
        KaldiFilterbanks(window="hamming", scale=32768),
        HubFile(
            "Wespeaker/wespeaker-voxceleb-resnet34-LM",
            "voxceleb_resnet34_LM.onnx",
            "f0c48c298fd835726c27956a5d617bad7115627e",
            26_530_309,
            "7bb2f06e9df17cdf1ef14ee8a15ab08ed28e8d0ef5054ee135741560df2ec068",
        ),
    ),
}
