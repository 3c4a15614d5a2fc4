"""Make the shipped int8 form of `builtin` from its float32 file: python -m training.int8."""

from earmark.methods.embedding import example_features
from earmark.models.catalogue import CATALOGUE
from earmark.models.int8.quantise import quantise
from earmark.models.runtime import DATA

if __name__ == "__main__":
    halves = quantise(DATA / "builtin.onnx", example_features(CATALOGUE["builtin"].inputs))
    (DATA / "builtin.int8").write_bytes(halves.to_bytes())
