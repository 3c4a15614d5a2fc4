"""Identification and timelines, each set under a calibration that never heard its corpus.

python -m benchmarks.who CORPUS... --work FOLDER --data FOLDER
"""

import argparse
from pathlib import Path

from benchmarks import identification, turns
from benchmarks.conversations import Speakers
from benchmarks.gallery import measure_gallery
from benchmarks.tables import print_tables, shipped
from benchmarks.verdict_sets import SETS

_ONE_CORPUS = ("libri", "room", "phone")
_TAIL_RATES = (0.1, 0.01, 0.001)
_ERRORS = ("missed detection", "false alarm", "confusion")


def _percent(*shares, digits=0):
    return [f"{100 * share:.{digits}f}" for share in shares]


def names(bench, options):
    headings = ["Set", "Speakers", "Named", "Told `nobody`", "Strangers named"]
    yield [*headings, "Strangers told `nobody`", "`likeliest` of four, on 2 s"]
    for name in SETS:
        trials = bench.system(name), *identification.takes_and_probes(*bench.sides(name))
        named, dismissed, _ = identification.as_enrolled(*trials)
        strangers, nobody, _ = identification.as_strangers(*trials)
        shares = named, dismissed, strangers, nobody, identification.in_households(*trials)
        yield name, str(len(trials[1])), *_percent(*shares, digits=1)


def tail(bench, options):
    if not options.commands or bench.method == "builtin":  # which was trained on those speakers
        return
    system = bench.system("commands")
    takes, unheard, any_words = identification.single_words(system, options.commands)
    yield (
        f"Rate asked for, among {len(takes):,}",
        "Strangers scored",
        "Of those, named",
        "Enrolled named",
    )
    for far in _TAIL_RATES:
        share, _, scored = identification.as_strangers(system.at(far), takes, any_words)
        named, _, _ = identification.as_enrolled(system.at(far), takes, unheard)
        strangers = _percent(share * len(any_words) / scored, digits=2)
        yield f"{100 * far:g}", f"{scored:,}", *strangers, *_percent(named)


def second_voices(bench, options):
    yield (
        "Set",
        "Recordings",
        "Second voice found",
        "One voice flagged",
        "Let in by an announcement",
    )
    for name in SETS:
        system, speakers = bench.system(name), Speakers(options.data / name / "list.tsv")
        *shares, count = turns.second_voices(system, speakers)
        let_in = _percent(turns.announcement(system, speakers), digits=2)
        yield name, str(count), *_percent(*shares, digits=1), *let_in


def conversations(bench, options):
    yield "Conversations from", "Speech named", "Precision"
    for name in _ONE_CORPUS:
        speakers = Speakers(options.data / name / "list.tsv")
        yield name, *_percent(*turns.conversations(bench.system(name), speakers), digits=1)


def meetings(bench, options):
    yield "Meetings", "Diarisation error", *(error.capitalize() for error in _ERRORS)
    rates = turns.meetings(bench.system("meetings"), options.data / "meetings")
    for label, rate in zip(("With overlap", "Without"), rates, strict=True):
        yield label, *_percent(abs(rate), *(rate[error] / rate["total"] for error in _ERRORS))


def long_timelines(bench, options):
    yield "Timeline", "Times real time", "Peak MB"
    speakers = Speakers(options.data / "libri" / "list.tsv")
    for minutes in (15, 60):
        speed, peak = turns.long_timeline(*shipped(bench, options), speakers, minutes)
        yield f"{minutes} minutes", f"{speed:.0f}", f"{peak / 1e6:.0f}"


def million(bench, options):
    yield "`identify` among", "First, s", "Later, ms", "Peak GB"
    got = measure_gallery(1_000_000, *shipped(bench, options), folder=options.work)
    figures = f"{got['identify_cold_s']:.1f}", f"{got['identify_ms']:.0f}", f"{got['peak_gb']:.1f}"
    yield f"{got['size']:,}", *figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", type=Path, help="all of Speech Commands, as SPEAKER/FILE")
    print_tables(
        parser, names, tail, second_voices, conversations, meetings, long_timelines, million
    )
