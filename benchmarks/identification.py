"""Identification through a real store: among everyone, in households, and in a large gallery."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks import conversations
from earmark import Audio, Reason, Verifier, listen, load_audio
from earmark.audio import RATE
from earmark.decision.takes import make_take
from earmark.decision.templates import SideMaker
from earmark.evaluation.stores import members_of
from earmark.speech import joined

_HOUSEHOLD, _COMMAND_S = 4, 2
_MOST_WORDS, _PROBE_WORDS, _FEWEST_WORDS = 14, 4, 5


@contextmanager
def _store(system, takes):
    with (
        tempfile.TemporaryDirectory() as folder,
        Verifier(Path(folder, "v.db"), method=system) as voices,
    ):
        voices.enroll_many(takes.items())
        yield voices


def takes_and_probes(experiment, made):
    """Each speaker's first take, and the recordings that are target trials of it."""
    takes = {name: member.reference for name, member in members_of(experiment, made).items()}
    trials, probes = experiment.trials, {name: [] for name in takes}
    for row, column in np.transpose([trials.reference, trials.probe])[trials.target]:
        name = experiment.references[row].speaker
        if name in takes and takes[name] is made.references[row]:
            probes[name].append(load_audio(experiment.probes[column].recordings[0].path))
    return takes, probes


def single_words(system, folder):
    """From SPEAKER/FILE: takes, probes that are not in them, and probes for use as strangers.

    Most speakers have too few words to enrol, so no gate applies to a take.
    """
    takes, unheard, any_words = {}, {}, {}
    for own in sorted(folder.iterdir()):
        paths = np.random.default_rng(0).permutation(sorted(own.iterdir()))[:_MOST_WORDS]
        words = {path: word for path in paths if (word := listen(path)).quality.speech_s}
        if len(paths := list(words)) < 2:
            continue
        any_words[own.name] = [Audio(conversations.joined(paths[-_PROBE_WORDS:]), RATE)]
        if len(paths) >= _PROBE_WORDS + _FEWEST_WORDS:
            unheard[own.name], paths = any_words[own.name], paths[:-_PROBE_WORDS]
        speech = joined([words[path] for path in paths])
        takes[own.name] = make_take(SideMaker(system.method), [speech])
    return takes, unheard, any_words


def as_enrolled(system, takes, probes):
    """The shares of the probes that get their name, and `nobody`; and how many were scored."""
    with _store(system, takes) as voices:
        found = [(name, voices.identify(probe)) for name, own in probes.items() for probe in own]
    return _shares([each.name == name for name, each in found], [each for _, each in found])


def as_strangers(system, takes, probes):
    """The same for any name, where each speaker in turn meets a store of all the others."""
    found = []
    with _store(system, takes) as voices:
        for name, own in probes.items():
            voices.delete(name)
            found += map(voices.identify, own)
            voices.enroll_many([(name, takes[name])])
    return _shares(list(map(bool, found)), found)


def _shares(named, found):
    nobody = [each.reason is Reason.NOBODY for each in found]
    return np.mean(named), np.mean(nobody), sum(bool(each.candidates) for each in found)


def in_households(system, takes, probes):
    """The share of brief commands whose `likeliest` is right, in groups of four."""
    names, right = np.random.default_rng(0).permutation(list(takes)).tolist(), []
    with _store(system, takes) as voices:
        for at in range(0, len(names) - _HOUSEHOLD + 1, _HOUSEHOLD):
            group, household = f"household {at}", names[at : at + _HOUSEHOLD]
            voices.add_to_group(group, *household)
            commands = [(n, probe.cut(0, _COMMAND_S)) for n in household for probe in probes[n]]
            right += [voices.identify(each, group=group).likeliest == n for n, each in commands]
    return np.mean(right)
