"""The string-codebook paper's protocol: on TIDIGITS, or adapted to any corpus."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from earmark.evaluation.corpus import Corpus, InputError, Row
from earmark.evaluation.experiment import Trials, plan_experiment
from earmark.evaluation.papers.design import ADAPTED, Cut, Design, Excerpt, TrialSet, cut_takes
from earmark.labels import equal_labels

SPEAKERS = 110
# For each codebook: how many strings, of how many digits, and their published length in seconds.
CODEBOOKS = {
    "Cbk 1": (6, 3, 9.6),
    "Cbk 2": (6, 5, 13.8),
    "Cbk 3": (11, 3, 17.6),
    "Cbk 4": (11, 5, 25.2),
}
# For each test, by its number of digits: its name in an adaptation, and its published length.
TESTS = {2: ("short probes", 1.3), 7: ("long probes", 3.2)}
_STRINGS = 11  # of each length, from each speaker


def tidigits_design(corpus: Corpus) -> Design:
    """The paper's speakers were drawn at random; ours are spread evenly over the sorted names."""
    if corpus.layout != "tidigits":
        layout = "{train,test}/{man,woman,boy,girl}/<speaker>/<digits><a|b>.wav"
        raise InputError(corpus.origin, [f"not laid out as TIDIGITS is: {layout}"])
    strings: dict[tuple[str, int], list[Row]] = defaultdict(list)
    for row in sorted(corpus.rows, key=lambda row: row.name.lower()):
        strings[row.speaker, len(row.columns["digits"])].append(row)
    complete = [
        speaker
        for speaker in sorted({row.speaker for row in corpus.rows})
        if all(len(strings[speaker, digits]) >= _STRINGS for digits in (2, 3, 5, 7))
    ]
    if len(complete) < 2:
        need = f"{_STRINGS} strings each of 2, 3, 5 and 7 digits"
        raise InputError(corpus.origin, [f"fewer than two speakers have {need}"])
    count = min(len(complete), SPEAKERS)
    speakers = [complete[at * len(complete) // count] for at in range(count)]

    def take(rows: Sequence[Row]) -> Excerpt:
        return Excerpt(rows[0].speaker, tuple(row.recording for row in rows))

    enrolments = {
        name: [take(strings[speaker, digits][:size]) for speaker in speakers]
        for name, (size, digits, _) in CODEBOOKS.items()
    }
    tests = {}
    for digits in TESTS:
        probes = [take([row]) for s in speakers for row in strings[s, digits][:_STRINGS]]
        same_speaker = equal_labels(speakers, [probe.speaker for probe in probes])
        trials = Trials.where(np.ones_like(same_speaker), same_speaker)
        tests[f"{digits} digits"] = TrialSet(enrolments, probes, _one_per_impostor(trials, probes))
    note = (
        f"{count} of the {len(complete)} complete speakers; the paper does not name its {SPEAKERS}."
    )
    return Design("tidigits", tests, [note])


def adapted_design(corpus: Corpus) -> Design:
    """Lengths keep the paper's proportions, within what each reference and probe holds.

    A probe is not cut to one length, since that would make its sum and its mean rank alike.
    """
    experiment = plan_experiment(corpus)
    longest_s = max(seconds for *_, seconds in CODEBOOKS.values())
    enrolments = {
        name: cut_takes(experiment.references, Cut(longest_s, seconds / longest_s))
        for name, (*_, seconds) in CODEBOOKS.items()
    }
    long_s = max(seconds for _, seconds in TESTS.values())
    tests = {}
    for name, seconds in TESTS.values():
        probes = cut_takes(experiment.probes, Cut(2 * long_s, seconds / long_s, centred=True))
        tests[name] = TrialSet(enrolments, probes, _one_per_impostor(experiment.trials, probes))
    note = (
        "This is an adaptation: lengths in seconds stand in for numbers of digits. "
        "The published figures are for TIDIGITS, so compare trends only."
    )
    return Design(ADAPTED, tests, [note])


def _one_per_impostor(trials: Trials, probes: Sequence[Excerpt]) -> Trials:
    """Each claimant meets one probe of every other speaker, and successive claimants the next."""
    seen: Counter[str] = Counter()
    turns = np.empty(len(probes), int)
    for at, probe in enumerate(probes):
        turns[at] = seen[probe.speaker]
        seen[probe.speaker] += 1
    counts = np.array([seen[probe.speaker] for probe in probes])
    kept = trials.target | (trials.reference % counts[trials.probe] == turns[trials.probe])
    return Trials(trials.reference[kept], trials.probe[kept], trials.target[kept])
