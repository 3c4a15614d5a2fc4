"""Attempts: their error rates, the speech that they need, and their cost over a WebSocket.

python -m benchmarks.attempts CORPUS... --work FOLDER --data FOLDER
"""

import argparse
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.conversations import joined
from benchmarks.streams import live_streams
from benchmarks.tables import print_tables, shipped
from benchmarks.verdict_sets import SETS
from benchmarks.verdicts import rates
from earmark import Audio, Verifier
from earmark.audio import RATE
from earmark.decision.evidence import MOST_RECORDINGS
from earmark.decision.takes import Take
from earmark.evaluation.attempts import score_attempts
from earmark.evaluation.experiment import Trials
from earmark.evaluation.stores import drawn_stores, members_of
from earmark.speech import find_speech
from earmark.speech.listener import Listener

_SCRAP_S = 1.5


def _sessions(experiment):
    """Each session's first probe by its index, with all its probes as one stream."""
    sessions = defaultdict(list)
    for at, probe in enumerate(experiment.probes):
        sessions[probe.speaker, probe.session].append(at)
    for own in sessions.values():
        yield own[0], Audio(joined([experiment.probes[at].recordings[0].path for at in own]), RATE)


def _as_stream(audio):
    return [piece.speech for piece in Listener().pieces(audio, flush=True) if piece.speech]


def _as_scraps(audio):
    """As many looks as an impostor can get, from recordings that are barely long enough."""
    starts = np.arange(0, audio.seconds, _SCRAP_S)
    return [find_speech(audio.cut(at, at + _SCRAP_S)) for at in starts]


def _recut(system, experiment, made, cut):
    """With each session's audio cut up afresh, as one attempt."""
    firsts, probes = [], []
    for first, audio in _sessions(experiment):
        passed = [speech for speech in cut(audio) if system.screen(speech) is None]
        for side in map(system.probe, passed[:MOST_RECORDINGS]):
            firsts.append(first)
            probes.append(Take(side.template, side.quality))
    trials = experiment.trials
    kept = np.isin(trials.probe, firsts)
    columns = np.array([firsts.index(at) for at in trials.probe[kept]])
    return (
        replace(
            experiment,
            probes=[experiment.probes[at] for at in firsts],
            trials=Trials(trials.reference[kept], columns, trials.target[kept]),
        ),
        replace(made, probes=probes, screened=np.ones(len(probes), bool)),
    )


def error_rates(bench, options):
    yield "Set", "One recording", "Three tries", "A stream", "Recordings of 1.5 s"
    for name in SETS:
        system, sides = bench.system(name), bench.sides(name)
        stores = list(drawn_stores(system, *sides, None))
        runs = [bench.in_stores(name, None), score_attempts(system, *sides, stores, 3)]
        for cut in (_as_stream, _as_scraps):
            runs.append(
                score_attempts(system, *_recut(system, *sides, cut), stores, MOST_RECORDINGS)
            )
        yield name, *map(rates, runs)


def speech_needed(bench, options):
    experiment, made = bench.sides("libri")
    members, needed = members_of(experiment, made), []
    enrolled = {
        (each.speaker, each.session)
        for each, take in zip(experiment.references, made.references, strict=True)
        if each.speaker in members and take is members[each.speaker].reference
    }
    with (
        tempfile.TemporaryDirectory() as folder,
        Verifier(Path(folder, "v.db"), method=bench.system("libri")) as voices,
    ):
        voices.enroll_many((name, member.reference) for name, member in members.items())
        for first, audio in _sessions(experiment):
            probe = experiment.probes[first]
            if probe.speaker in members and (probe.speaker, probe.session) not in enrolled:
                attempt = voices.attempt(probe.speaker)
                attempt.hear(audio)
                decision = attempt.finish()
                needed.append(decision.speech_seconds if decision else np.inf)
    yield "True streams on libri", "Median seconds of speech to an accept"
    yield str(len(needed)), f"{np.median(needed):.1f}"


def over_websockets(bench, options):
    yield (
        "Live 8 kHz streams",
        "Accepted",
        "Audio to verdict, p95 ms",
        "Behind at the end, s",
        "Server MB: midway, end",
    )
    for count in (1, 100):
        got = live_streams(*shipped(bench, options), options.data / "phone" / "list.tsv", count)
        memory = ", ".join(f"{each / 1e6:.0f}" for each in got.memory_bytes)
        latency = f"{1000 * np.quantile(got.latencies_s, 0.95):.0f}"
        yield (
            str(count),
            f"{len(got.latencies_s)} of {got.calls}",
            latency,
            f"{got.behind_s:.1f}",
            memory,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    print_tables(parser, error_rates, speech_needed, over_websockets)
