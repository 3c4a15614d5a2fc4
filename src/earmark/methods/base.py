"""The one interface of every method."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from earmark.audio import Audio
from earmark.errors import UnusableSpeechError
from earmark.reasons import Reason

Template = Mapping[str, np.ndarray]


class Method(Protocol):
    """Turns recordings into templates, and pairs of templates into scores."""

    @property
    def symmetric(self) -> bool:
        """Whether a reference is just its recordings' probes, merged. That saves work."""

    def settings(self) -> dict[str, Any]:
        """JSON from which `build_method` makes the method again."""

    def identity(self) -> dict[str, Any]:
        """JSON that is equal for two methods only if their templates can be mixed."""

    def reference(self, recordings: Sequence[Audio]) -> Template: ...

    def probe(self, recording: Audio) -> Template: ...

    def merge(self, references: Sequence[Template]) -> Template:
        """One reference from several, since their audio is gone."""

    def score(self, references: Sequence[Template], probes: Sequence[Template]) -> np.ndarray:
        """A (references, probes) matrix; higher means more alike."""


@runtime_checkable
class VectorMethod(Method, Protocol):
    """A method whose scores are dot products, so that they can be compensated and searched."""

    def vectors(self, templates: Sequence[Template]) -> np.ndarray:
        """(templates, dims) of float32, for references and probes alike."""


def vector_method(method: Method) -> VectorMethod | None:
    return method if isinstance(method, VectorMethod) else None


def require_frames(count: int, least: int) -> None:
    if count < least:
        raise UnusableSpeechError("too short to make a template of", Reason.TOO_SHORT)
