"""Finding speakers by name, and counting verdicts, in each database."""

from contextlib import closing
from datetime import timedelta

import pytest

from earmark.errors import UsageError
from earmark.store import Store
from earmark.store.directory import Selection
from earmark.store.records import moment
from tests.store.fixtures import voiceprint

IN_ORDER = [
    "100%",
    "alice smith",
    "Ana",
    "ana",
    "desk 2",
    "desk 10",
    "Émile",
    "mwhw",
    "O\u2019Neill",
    "Søren Groß",
    "Zoë",
    "Иван",
    "王",
    "😀",
]


@pytest.fixture
def store(location, clock):
    with closing(Store(location)) as store:
        store.database.clock = clock
        store.voiceprints.put_all(map(voiceprint, reversed(IN_ORDER)))
        yield store


def found(store, after="", limit=None, **selection):
    listed = store.directory.speakers(Selection(**selection), after=after, limit=limit)
    return [each.name for each in listed]


def test_names_sort_as_people_expect_and_page_in_that_order(store):
    assert found(store) == IN_ORDER
    assert [found(store, after=name, limit=1) for name in IN_ORDER[:-1]] == [
        [name] for name in IN_ORDER[1:]
    ]


def test_a_search_finds_parts_of_a_name_whatever_the_case_or_accents(store):
    expected = {
        "mwh": ["mwhw"],
        "Alice  Smith ": ["alice smith"],
        "smith ali": ["alice smith"],
        "EMI": ["Émile"],
        "zoe\u0308": ["Zoë"],
        "soren gross": ["Søren Groß"],
        "o'neill": ["O\u2019Neill"],
        "ИВА": ["Иван"],
        "%": ["100%"],
        "an_": [],
        " ": IN_ORDER,
    }
    assert {text: found(store, search=text) for text in expected} == expected
    assert store.directory.count(Selection("desk")) == 2
    assert found(store, spelt_like="ANÁ") == ["Ana", "ana"]
    assert found(store, spelt_like="desk 02") == []
    with pytest.raises(UsageError, match="control character"):
        found(store, search="a\0")


def test_a_name_that_folds_to_many_times_its_length_is_kept_and_found(store):
    name = "".join(chr(0x3300 + at % 80) + chr(0x20000 + at * 37) for at in range(100))
    store.voiceprints.put_all([voiceprint(name)])
    assert found(store, search=name) == found(store, spelt_like=name) == [name]


def test_locks_are_listed_while_they_last_and_the_expired_are_not(store, clock):
    store.voiceprints.put_all([voiceprint("brief", expires=clock.now + 10)])
    for name in 5 * ["Zoë", "not enrolled"] + 4 * ["ana"]:
        store.guesses.settle(name, accepted=False)
    clock.now += 20.5
    (locked,) = store.directory.speakers(Selection(locked=True))
    assert (locked.name, locked.locked_seconds) == ("Zoë", 40)
    assert found(store, locked=False) == [name for name in IN_ORDER if name != "Zoë"]
    assert [count for _, count in store.directory.by_fingerprint()] == [len(IN_ORDER)]
    clock.now += 40
    assert found(store, locked=True) == []


def test_verdicts_are_counted_in_steps_from_the_start(store, clock):
    clock.now = start = 1e9
    for hours, outcome, reason in (
        (-1, "accept", "match"),
        (0, "accept", "match"),
        (0.9, "accept", "match"),
        (0.9, "done", None),
        (2.6, "retry", "too_short"),
    ):
        clock.now = start + hours * 3600
        store.audit.record("door", "verify", "ana", outcome, reason)
    counts = store.audit.verdicts(since=moment(start), step=timedelta(hours=1))
    assert [(c.time.timestamp() - start, c.verdict, c.reason, c.count) for c in counts] == [
        (0, "accept", "match", 2),
        (7200, "retry", "too_short", 1),
    ]
