"""When a recording counts as saying a prompt. Nothing here depends on the language."""

import secrets
from collections.abc import Callable
from importlib import import_module
from typing import Protocol

from earmark.audio import Audio
from earmark.errors import MissingExtraError

LENGTH = 8
MAX_SLIPS = 3  # the most that leaves over half of a prompt right


class Heard(Protocol):
    """What a recogniser made of one recording."""

    @property
    def transcript(self) -> str:
        """The likeliest string of digits, found with no knowledge of the prompt."""

    def nearly(self, digits: str, slips: int) -> bool:
        """Whether `digits` fit almost as well as the transcript, which is `slips` edits away."""


Recogniser = Callable[[Audio], Heard]


def new_digits() -> str:
    return f"{secrets.randbelow(10**LENGTH):0{LENGTH}d}"


def require_recogniser() -> None:
    """Raise MissingExtraError unless the default recogniser can be imported. Loads no model."""
    try:
        import_module("pocketsphinx")
    except ImportError as error:
        raise MissingExtraError("prompts") from error


def says(audio: Audio, digits: str, recognise: Recogniser | None = None) -> bool:
    """Whether the recording is these digits and nothing else; by default, in English.

    A transcript alone is too often wrong, so the prompt is also scored against it as a rival.
    """
    if recognise is None:
        require_recogniser()
        from earmark.prompts.english import English

        recognise = English
    heard = recognise(audio)
    slips = edit_distance(heard.transcript, digits)
    # Sound that fits all digits equally badly must not pass for whichever were asked.
    if slips > MAX_SLIPS or 2 * slips >= len(digits):
        return False
    return slips == 0 or heard.nearly(digits, slips)


def edit_distance(first: str, second: str) -> int:
    """The fewest insertions, deletions and substitutions between them (Levenshtein, 1965)."""
    row = list(range(len(second) + 1))
    for at, mine in enumerate(first, 1):
        above, row = row, [at]
        for column, theirs in enumerate(second):
            row.append(min(above[column] + (mine != theirs), above[column + 1] + 1, row[-1] + 1))
    return row[-1]
