"""Opening a store. A mistyped path must not pass for an empty one, so few commands make one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from earmark.cli.output import note

if TYPE_CHECKING:
    from earmark.verifier import Verifier


def existing_store(location: str | None, **options: Any) -> "Verifier":
    from earmark.verifier import Verifier

    return Verifier(location, create=False, **options)


@contextmanager
def creating_store(location: str | None, **options: Any) -> Iterator["Verifier"]:
    from earmark.verifier import Verifier

    with Verifier(location, **options) as voices:
        if voices.store.is_new:
            note(f"Made a new store at {voices.store.database.place}.")
        yield voices
