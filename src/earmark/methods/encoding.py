"""A recording that a method has been through once, for its own template and those of its parts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, runtime_checkable

from earmark.audio import Audio
from earmark.methods.base import Method, Template


class Encoding(Protocol):
    @property
    def whole(self) -> Template:
        """What the method's `probe` gives."""

    def part(self, samples: slice) -> Template:
        """A probe of that stretch, which may have heard what lies around it."""


@runtime_checkable
class Encoder(Protocol):
    """A method that can share work between a recording and its parts."""

    def encode(self, recording: Audio) -> Encoding: ...


def encoded(method: Method, recording: Audio) -> Encoding:
    return method.encode(recording) if isinstance(method, Encoder) else Unshared(method, recording)


@dataclass(frozen=True)
class Unshared:
    """Each part is a recording of its own."""

    method: Method
    recording: Audio

    @cached_property
    def whole(self) -> Template:
        return self.method.probe(self.recording)

    def part(self, samples: slice) -> Template:
        return self.method.probe(Audio(self.recording.samples[samples], self.recording.rate))
