"""Names in any script, in the one form under which they are kept and looked up."""

import re
import unicodedata
from collections.abc import Iterable

from earmark.errors import UsageError

MAX_NAME_LENGTH = 200
MAX_NOTE_LENGTH = 2000

# Controls, lone surrogates, line separators, and the marks that reorder the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")
# Letters whose stroke or ligature Unicode does not take apart, and the apostrophe that phones type.
_PLAIN_LETTERS = str.maketrans(
    dict(zip("øłđðħ\u0131\u2019", "olddhi'", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)
# With the name, these must fit a row of a PostgreSQL index, and folding can lengthen text.
_MAX_FOLDED_LENGTH, _MAX_SORT_KEY_LENGTH = 250, 150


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


def folded(name: str) -> str:
    """Without case, accents, invisible characters or spare spaces. Stores keep this form."""
    letters = unicodedata.normalize("NFKD", name).casefold().translate(_PLAIN_LETTERS)
    plain = (c for c in letters if not unicodedata.combining(c) and unicodedata.category(c) != "Cf")
    return unicodedata.normalize("NFC", " ".join("".join(plain).split()))[:_MAX_FOLDED_LENGTH]


def sort_key(name: str) -> str:
    """Puts 'Émile' among the e's, and 'desk 2' before 'desk 10'. Stores keep this form."""
    by_length = re.sub("0*([0-9]+)", lambda number: f"{len(number[1]):03}{number[1]}", folded(name))
    return by_length[:_MAX_SORT_KEY_LENGTH]


def search_words(text: str) -> list[str]:
    """What a name's folded form must hold, in any order, to match a search."""
    return folded(_checked(" ".join(text.split()), "a search", MAX_NAME_LENGTH)).split()


def _checked(text: str, what: str, limit: int) -> str:
    if not isinstance(text, str):
        raise UsageError(f"{what} must be text, not {type(text).__name__}")
    # Composing shortens text by at most four to one, and takes long on long text.
    if len(text) > 4 * limit or len(text := unicodedata.normalize("NFC", text).strip()) > limit:
        raise UsageError(f"{what} can have at most {limit} characters")
    if found := _UNPRINTABLE.search(text):
        raise UsageError(f"{what} cannot hold the control character U+{ord(found[0]):04X}")
    return text
