"""Else a caller could ask until a prompt lay near a recording that they hold."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from earmark import Verifier
from earmark.errors import PromptError, PromptLimitError
from earmark.store.prompts import MAX_OPEN, MAX_PER_DAY, MAX_PER_HOUR


def given(store, tries, name="ana"):
    made = []
    for _ in range(tries):
        with suppress(PromptLimitError):
            made.append(store.prompts.add(name, "12345678"))
    return made


@pytest.fixture
def store(location, clock):
    with Verifier(location) as voices:
        voices.store.database.clock = clock
        yield voices.store


def test_a_day_has_only_so_many_for_each_name(store, clock):
    counts = []
    for _ in range(5):
        counts.append(len(given(store, MAX_PER_HOUR + 2)))
        clock.now += 3601
    assert (max(counts), sum(counts)) == (MAX_PER_HOUR, MAX_PER_DAY)
    assert given(store, 1, "ben")
    with pytest.raises(PromptLimitError) as refusal:
        store.prompts.add("ana", "12345678")
    clock.now += refusal.value.wait_s + 0.01
    assert given(store, 1)


def test_only_the_newest_few_are_open(store):
    store.database.clock = iter(range(10**9, 10**9 + 59)).__next__
    oldest, *rest = given(store, MAX_OPEN + 1)
    assert [store.prompts.peek(each.id) for each in rest] == rest
    with pytest.raises(PromptError):
        store.prompts.peek(oldest.id)


def test_an_accepted_answer_or_an_unlock_gives_prompts_back(store):
    store.prompts.refund(given(store, MAX_PER_HOUR)[-1].id)
    assert len(given(store, 3)) == 1
    assert store.prompts.are_used_up("ana")
    store.guesses.forgive("ana")
    assert len(given(store, 3)) == 3


def test_replicas_share_the_limit(store, location):
    def replica(_):
        with Verifier(location) as voices:
            return len(given(voices.store, MAX_PER_HOUR))

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(replica, range(4))) == MAX_PER_HOUR
