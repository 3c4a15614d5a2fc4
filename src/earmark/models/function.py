"""A Python function in a model file's place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from earmark.models.inputs import Inputs
from earmark.models.network import usable_embedding

EmbeddingFunction = Callable[[np.ndarray], ArrayLike]


@dataclass(frozen=True)
class FunctionModel:
    """Nothing can check what the function does, so its `identity` is taken on trust."""

    function: EmbeddingFunction
    identity: str
    inputs: Inputs
    precision: ClassVar[None] = None
    split_network: ClassVar[None] = None

    @property
    def weights_id(self) -> str:
        return f"function {self.identity}"

    def settings(self) -> dict[str, Any]:
        return {"kind": "function", "identity": self.identity}

    def embed(self, window: np.ndarray) -> np.ndarray:
        return usable_embedding(np.asarray(self.function(window)), self.weights_id)
