import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.errors import UsageError
from earmark.store.names import canonical_name


@given(st.text(st.characters(categories=["L", "M", "N"]), min_size=1, max_size=40))
def test_a_name_is_the_same_composed_decomposed_or_padded(name):
    assert canonical_name(unicodedata.normalize("NFD", name)) == canonical_name(f" {name}\r\n")


@pytest.mark.parametrize("name", ["می\u200cروم", "น้ำ", "👩\u200d👧", "O'Brien", "한" * 200])
def test_real_spelling_is_kept(name):
    assert canonical_name(unicodedata.normalize("NFD", name)) == name


@pytest.mark.parametrize(
    "name", ["", " ", "..", "a\0b", "a\nb", "\x1b[2J", "a\u202eb", "\udce9", "x" * 201, 7, None]
)
def test_what_cannot_be_a_name_is_refused(name):
    with pytest.raises(UsageError):
        canonical_name(name)
