"""The one interface of every method."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from earmark.audio import Audio
from earmark.errors import UnusableSpeechError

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


def require_frames(count: int, least: int) -> None:
    if count < least:
        raise UnusableSpeechError("too short to make a template of", "too_short")
