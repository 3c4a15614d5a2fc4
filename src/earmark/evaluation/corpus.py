"""Labelled recordings, described without loading them."""

import os
import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from earmark.errors import FormatError


@dataclass(frozen=True, slots=True)
class Recording:
    """A file by its absolute path, or a `span` of it in seconds. `channel` counts from 1."""

    path: str
    channel: int | None = None
    span: tuple[float, float] | None = None

    def on_channel(self, channel: int | None) -> "Recording":
        """A channel that the recording already has is kept."""
        return Recording(self.path, self.channel or channel, self.span)

    def __str__(self) -> str:
        return f"{self.path} ({self.span[0]:g}-{self.span[1]:g} s)" if self.span else self.path


class Role(StrEnum):
    ENROL = "enroll"
    PROBE = "probe"


@dataclass(frozen=True, slots=True)
class Row:
    """`name` is the recording as its list or folder gives it. `columns` are its other labels."""

    name: str
    recording: Recording
    speaker: str
    session: str = ""
    role: Role | None = None
    columns: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Corpus:
    """`layout` is `list`, `folder` or a known corpus's name. `skipped` are a folder's strays."""

    origin: str
    layout: str
    rows: Sequence[Row]
    skipped: Sequence[str] = ()


class InputError(FormatError):
    """Everything that is wrong with an input, found before any work. See `problems`."""

    def __init__(self, origin: str, problems: Sequence[str]) -> None:
        super().__init__(origin, problems)
        self.origin, self.problems = origin, problems

    def __str__(self) -> str:
        count = f"{len(self.problems)} problems: " if len(self.problems) > 1 else ""
        return f"{self.origin}: {count}{'; '.join(self.problems)}"


def require_none(origin: object, problems: Sequence[str]) -> None:
    if problems:
        raise InputError(str(origin), problems)


def file_problem(path: str) -> str | None:
    """Why a file cannot hold a recording, as far as that shows without decoding it."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, ValueError):
        return "no such file"
    except OSError as error:
        return error.strerror
    if not stat.S_ISREG(status.st_mode):
        return "not a file"
    if not status.st_size:
        return "the file is empty"
    return None if os.access(path, os.R_OK) else "no permission to read it"
