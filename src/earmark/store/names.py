"""Names in any script, in the one form under which they are kept and looked up."""

import re
import unicodedata
from collections.abc import Iterable

from earmark.errors import UsageError

MAX_NAME_LENGTH = 200
MAX_NOTE_LENGTH = 2000

# Controls, lone surrogates, line separators, and the marks that reorder the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")


def canonical_name(name: str) -> str:
    """NFC, without outer spaces. Letter case counts."""
    text = _checked(name, "a name", MAX_NAME_LENGTH)
    if text in ("", ".", ".."):  # no URL can hold these
        raise UsageError(f"{name!r} cannot be a name")
    return text


def canonical_groups(groups: str | Iterable[str]) -> tuple[str, ...]:
    """In order, and each once. A lone text is one group, and not a group for each letter."""
    return tuple(sorted(set(map(canonical_name, [groups] if isinstance(groups, str) else groups))))


def canonical_note(note: str) -> str:
    """On one line."""
    return _checked(" ".join(note.split()), "a consent note", MAX_NOTE_LENGTH)


def _checked(text: str, what: str, limit: int) -> str:
    if not isinstance(text, str):
        raise UsageError(f"{what} must be text, not {type(text).__name__}")
    # Composing shortens text by at most four to one, and takes long on long text.
    if len(text) > 4 * limit or len(text := unicodedata.normalize("NFC", text).strip()) > limit:
        raise UsageError(f"{what} can have at most {limit} characters")
    if found := _UNPRINTABLE.search(text):
        raise UsageError(f"{what} cannot hold the control character U+{ord(found[0]):04X}")
    return text
