"""Open a model, and find out which weights it really holds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from earmark.errors import ModelError, UsageError
from earmark.models.catalogue import CATALOGUE
from earmark.models.download import fetch, sha256
from earmark.models.inputs import Inputs, described_inputs
from earmark.models.int8 import Int8Cache, int8_network, int8_wanted
from earmark.models.metadata import description_to_write, labelled_inputs
from earmark.models.network import Network
from earmark.models.split import AnyNetwork, SplitNetwork

DATA = Path(__file__).parents[1] / "data"
_SAME_OUTPUT_COSINE = 0.99

Examples = Callable[[Inputs], Sequence[np.ndarray]]


@dataclass(frozen=True)
class Model:
    """`weights_id` is a catalogue name for a recognised export, and else the file's SHA-256."""

    name: str | None
    file: Path | None
    inputs: Inputs
    weights_id: str
    network: AnyNetwork = field(compare=False, repr=False)

    def settings(self) -> dict[str, Any]:
        place = {"model": self.name, "file": self.file and str(self.file)}
        return place if self.name else {**place, **self.inputs.settings()}

    @property
    def precision(self) -> str:
        return self.network.precision

    @property
    def split_network(self) -> SplitNetwork | None:
        return self.network if isinstance(self.network, SplitNetwork) else None

    def embed(self, window: np.ndarray) -> np.ndarray:
        return self.network.embed(self.inputs.arranged(window), len(window))


def open_model(
    model: str | None = None,
    file: str | Path | None = None,
    *,
    examples: Examples | None = None,
    **inputs: Any,
) -> Model:
    """A catalogue `model`, from `file` if given; or any other `file`, with its `Inputs`.

    Where those are not described, they come from the file's labels, or else are the defaults.
    With `examples`, a model that is recognised by its output may run in a faster form.
    """
    if model is not None and (model not in CATALOGUE or inputs):
        raise UsageError(f"model must be one of {', '.join(CATALOGUE)}, and takes no input options")
    if file is not None:
        path = Path(file).absolute()
    elif model is None:
        raise UsageError("an embedding method needs a model or a file")
    else:
        hub = CATALOGUE[model].hub
        path = fetch(hub) if hub else DATA / f"{model}.onnx"
    try:
        digest = sha256(path)
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from None
    if model and not file and (hub := CATALOGUE[model].hub) and digest != hub.sha256:
        raise ModelError(f"{path}: damaged since its download; delete it to fetch it again")
    network, weights = _load(path, digest, model, examples if model and int8_wanted() else None)
    if not model and isinstance(network, Network) and inputs.keys() <= {"shortest_s", "longest_s"}:
        inputs |= labelled_inputs(network) or {}
    described = CATALOGUE[model].inputs if model else described_inputs(**inputs)
    return Model(model, path if file else None, described, weights, network)


def catalogue_name(file: Path) -> str | None:
    """That of the model whose published file this is."""
    return {known.hub.sha256: name for name, known in CATALOGUE.items() if known.hub}.get(
        sha256(file)
    )


def require_labels(file: Path) -> None:
    """A guess at a model's front end would give poor embeddings, and no sign of it."""
    if labelled_inputs(network := _whole(file.absolute(), sha256(file))) is None:
        raise ModelError(
            f"it has no labels that say what it takes; {description_to_write(network)}"
        )


def weights_id(model: str) -> str:
    """What `Model.weights_id` is for a catalogue model's own weights."""
    known = CATALOGUE[model]
    if known.by_output:
        return model
    return known.hub.sha256 if known.hub else sha256(DATA / f"{model}.onnx")


def holds_model(file: Path, model: str) -> bool:
    """Whether the file has that catalogue model's weights."""
    known = CATALOGUE[model]
    with suppress(OSError, ModelError):
        if known.by_output:
            digest = sha256(file)
            return Int8Cache(digest).exists or _load(file, digest, model, None)[1] == model
        size = known.hub.size if known.hub else (DATA / f"{model}.onnx").stat().st_size
        return file.stat().st_size == size and sha256(file) == weights_id(model)
    return False


def fixed_input(bins: int) -> np.ndarray:
    """Drifting ripples, like a voice's. CAM++ pools by 200 frames, so the length is no multiple."""
    time, band = np.ogrid[:263, :bins]
    ripples = np.sin(band * (0.7 + 0.2 * np.sin(time / 17))) + np.sin(band / 9 + time / 7)
    features: np.ndarray = (ripples + 2 * np.sin(time / 4.3)).astype(np.float32)
    return features


@lru_cache(maxsize=8)
def _load(
    path: Path, digest: str, model: str | None, examples: Examples | None
) -> tuple[AnyNetwork, str]:
    if model and not CATALOGUE[model].hub and digest == weights_id(model):
        shipped = int8_network(DATA / f"{model}.int8") if examples else _split(path)
        return shipped or Network(path), digest
    if model is None or not CATALOGUE[model].by_output:
        return _whole(path, digest), digest
    int8 = Int8Cache(digest)
    if examples and (quick := int8.network()):
        return quick, model  # it was only derived after the file had been recognised
    given = Network(path)
    if not (exact := _recognised(given, path, model)):
        return given, digest
    if not examples or int8.refused:
        return exact, model
    int8.derive(path, exact, lambda: examples(CATALOGUE[model].inputs))
    return int8.network() or exact, model


@lru_cache(maxsize=8)
def _whole(path: Path, digest: str) -> Network:
    return Network(path)


def _recognised(network: Network, path: Path, model: str) -> AnyNetwork | None:
    """The file as the model was made, if it holds that model's weights."""
    expected = np.loadtxt(DATA / f"{model}-output.txt")
    features = fixed_input(CATALOGUE[model].inputs.bins)
    if network.embed(features).shape != expected.shape:
        return None
    mended = _split(path) or network
    return mended if _cosine(mended.embed(features), expected) >= _SAME_OUTPUT_COSINE else None


def _split(path: Path) -> SplitNetwork | None:
    """That also drops a closing Relu, and mends pooling that old runtimes get wrong."""
    from earmark.models.graph import Graph  # ONNX's own library loads slowly

    try:
        return SplitNetwork(path, Graph(path).halves())
    except Exception:  # another export may be built in another way
        return None


def _cosine(output: np.ndarray, expected: np.ndarray) -> float:
    return float(output @ expected / (np.linalg.norm(output) * np.linalg.norm(expected)))
