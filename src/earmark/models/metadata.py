"""A model's inputs, from the labels that sherpa-onnx's exports carry.

The labels name the maker, and the front end is that maker's own. For WeSpeaker, sherpa-onnx itself
uses another window and subtracts no mean.
"""

from typing import Any

from earmark.errors import ModelError
from earmark.models.network import Network

_INTEGER_SCALE = 32768


def labelled_inputs(network: Network) -> dict[str, Any] | None:
    """Options for `described_inputs`. None if the file has no labels of a known maker."""
    labels = network.labels
    try:
        match labels.get("framework"):
            case "3d-speaker":
                mean = _choice(labels, "feature_normalize_type", "global-mean")
                return _kaldi(network, window="povey", subtract_mean=mean)
            case "wespeaker":
                return _kaldi(network, window="hamming", subtract_mean=True)
            case "nemo":
                return {
                    "features": "nemo",
                    "rate": int(labels["sample_rate"]),
                    "bins": int(labels["feat_dim"]),
                    "window": labels["window_type"],
                    "frame_ms": int(labels["window_size_ms"]),
                    "step_ms": int(labels["window_stride_ms"]),
                    "standardise": _choice(labels, "feature_normalize_type", "per_feature"),
                }
    except KeyError as absent:
        raise ModelError(f"its labels lack {absent}; {description_to_write(network)}") from None
    except ValueError as error:
        raise ModelError(f"a bad label ({error}); {description_to_write(network)}") from None
    return None


def description_to_write(network: Network) -> str:
    """For people: as much of it as the shape of the model's input shows."""
    sizes = [size if isinstance(size, int) else None for size in network.input_shape[1:]]
    lines = ['kind = "embedding"', f"file = {network.path.name!r}"]
    if len(sizes) != 2 or sizes[0] == 1:
        lines += ['features = "waveform"']
    elif sizes[0] and not sizes[1] and network.takes_lengths:
        lines += ['features = "nemo"', f"bins = {sizes[0]}"]
    else:
        lines += ['features = "kaldi"', f"bins = {sizes[1] or sizes[0] or 80}"]
        lines += ["bins_first = true"] if sizes[0] and not sizes[1] else []
        lines += ['window = "povey"', "scale = 1", "subtract_mean = true"]
    return (
        f"write these lines to {network.path.stem}.toml beside it, check them against how it was "
        f"trained, and use that file as the method: {' | '.join([*lines, 'rate = 16000'])}"
    )


def _kaldi(network: Network, **options: Any) -> dict[str, Any]:
    labels, bins = network.labels, network.input_shape[-1]
    return options | {
        "rate": int(labels["sample_rate"]),
        "bins": bins if isinstance(bins, int) else 80,
        "scale": 1 if int(labels["normalize_samples"]) else _INTEGER_SCALE,
    }


def _choice(labels: dict[str, str], name: str, known: str) -> bool:
    """Whether the label has its one known value. It may be empty or absent instead."""
    if (value := labels.get(name, "")) not in (known, ""):
        raise ValueError(f"{name} is {value!r}")
    return value == known
