"""False and true accepts, each set under a calibration that never heard its corpus.

python -m benchmarks.verdicts CORPUS... --work FOLDER --data FOLDER
"""

import argparse
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.verdict_sets import PROCESSED, SETS, list_of
from earmark.decision.fitting.material import gathered
from earmark.evaluation.readers import read_experiment
from earmark.evaluation.scoring import score_trials
from earmark.evaluation.sides import make_sides
from earmark.evaluation.stores import DrawnStore, drawn_stores, members_of
from earmark.evaluation.summary import summarise
from earmark.labels import lot
from training.calibrations import add_options, calibrated, systems_with_material

# The corpus of calibration material that holds a set's speakers.
_CORPUS_OF = {
    "an4": "an4",
    "calls": "calls",
    "passphrase": "arabic",
    "speechocean": "speechocean",
    "commands": "commands",
}
_LIBRI = "libri-dev-clean"
_STORE_SIZES = {"Everyone": None, "25": 25, "10": 10, "5": 5, "1": 1}
_WIDEBAND_THEN_CALL = "wideband, then phone"


class Bench:
    """One system's sides for each set, and its calibrations without each corpus."""

    def __init__(self, system, domains, options):
        self._system, self._domains, self._options = system, domains, options
        self.method = system.name
        self.sides, self.without = cache(self._sides), cache(self._without)

    def _sides(self, name):
        data, work = self._options.data, self._options.work
        if name == _WIDEBAND_THEN_CALL:
            references = self.sides("libri")[0].references
            experiment = replace(self.sides("phone")[0], references=references)
        elif name == "speechocean":
            experiment = read_experiment(self._options.speechocean)
        else:
            experiment = read_experiment(list_of(name, data, work / "sets"))
        (made,) = make_sides(
            [self.system(name)],
            [entry.recordings for entry in experiment.references],
            [entry.recordings[0] for entry in experiment.probes],
            with_pieces=range(len(experiment.references)),
            screen=True,
            cache=work / "templates",
        )
        return experiment, made

    def _without(self, corpus, family=None):
        others = [d for d in self._domains if d.corpus != corpus and family not in d.families]
        return calibrated(self._system, others)

    def by_halves(self, name, measure):
        """`measure(system)` on each half of a set's speakers, with the other half in the fit."""
        corpus, halves = _CORPUS_OF[name], []
        for half in (0, 1):

            def is_known(speaker, half=half):
                # `passphrase` calls its corpus's speaker 00000007 p07.
                return lot(speaker.lstrip("p0")) % 2 != half

            known = [d.among(is_known) if d.corpus == corpus else d for d in self._domains]
            trials = measure(calibrated(self._system, gathered(known)))
            unknown = ~np.array([is_known(each) for each in trials.sides.speaker_names])
            kept = unknown[trials.sides.speakers.claimed] & unknown[trials.sides.speakers.actual]
            halves.append((trials.accepted[kept], trials.targets[kept]))
        accepted, targets = map(np.concatenate, zip(*halves, strict=True))
        return replace(trials, accepted=accepted, targets=targets)

    def system(self, name):
        """Its calibration never heard that set's corpus."""
        return self.without(_CORPUS_OF.get(name, _LIBRI))

    def in_stores(self, name, size, system=None):
        system, sides = system or self.system(name), self.sides(name)
        return score_trials(system, *sides, drawn_stores(system, *sides, size))

    def family_left_out(self, name):
        return self.in_stores(name, 1, self.without(_LIBRI, PROCESSED[name].families[0]))

    def at_the_floor(self, name):
        """What the most hostile population could bring about, if it could pass every trial."""
        system = self.system(name)
        return self.in_stores(name, 1, system.at(system.far * system.calibration.loosening))

    def among(self, name, strangers, half, system=None):
        """Its speakers beside the `strangers`: each alone, or half of them together."""
        system, (experiment, made) = system or self.system(name), self.sides(name)
        own = list(members_of(experiment, made).values())
        groups = [own[::2], own[1::2]] if half else [[member] for member in own]
        stores = []
        for group in groups:
            names = {member.name for member in group}
            held = [at for at, entry in enumerate(experiment.references) if entry.speaker in names]
            others = (
                [strangers[at % len(strangers)] for at in range(len(group))] if half else strangers
            )
            renamed = [each._replace(name=f"stranger {at}") for at, each in enumerate(others)]
            stores.append(DrawnStore(held, system.population([*group, *renamed])))
        return score_trials(system, experiment, made, stores)

    def members(self, name):
        return list(members_of(*self.sides(name)).values())


def rates(trials):
    """False accepts / true accepts, in %."""
    false, true = (100 * trials.accepted[trials.targets == each].mean() for each in (False, True))
    return f"{false:.2f} / {true:.0f}"


def print_table(headings, rows):
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def by_store_size(bench):
    for name in (*SETS, _WIDEBAND_THEN_CALL, *PROCESSED):
        trials = [bench.in_stores(name, size) for size in _STORE_SIZES.values()]
        left_out = rates(bench.family_left_out(name)) if name in PROCESSED else ""
        rejects = f"{100 * trials[0].rejected[trials[0].targets].mean():.1f}"
        eer = f"{100 * summarise(replace(trials[0], sides=None)).eer:.2f}"
        yield name, *map(rates, trials), left_out, rejects, eer


def in_odd_stores(bench, names):
    """Two ways to move thresholds: voices that are unlike each other, and one under many names."""
    for name in names:
        unlike = bench.members("an4" if name == "libri" else "libri")
        stores = [bench.among(name, unlike, half=half) for half in (False, True)]
        stores += [bench.among(name, unlike[:1], half=True), bench.at_the_floor(name)]
        yield name, *map(rates, stores)


def with_half_known(bench):
    alone = bench.by_halves("passphrase", partial(bench.in_stores, "passphrase", 1))
    yield "passphrase, in a store of one", rates(alone)
    among = partial(bench.among, "an4", bench.members("libri"), False)
    yield "an4, as the odd one out", rates(bench.by_halves("an4", among))


def print_tables(bench, method, has_speechocean):
    print(f"\n## `{method}`")
    headings = ["Set", *_STORE_SIZES, "1, family left out", "Wrong rejects", "EER"]
    print_table(headings, by_store_size(bench))
    odd = ["libri", "an4", "passphrase", "gated", *["speechocean"] * has_speechocean]
    headings = ["Set", "Odd one out", "Half unlike", "Half one voice", "At the floor"]
    print_table(headings, in_odd_stores(bench, odd))
    if method == "campplus":
        print_table(["With half of its speakers in the fit", ""], with_half_known(bench))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--data", type=Path, required=True, help="holds the evaluation sets")
    parser.add_argument(
        "--speechocean", type=Path, help="a folder of its speakers, as one more set"
    )
    options = parser.parse_args()
    for system, domains in systems_with_material(options):
        print_tables(Bench(system, domains, options), system.name, bool(options.speechocean))


if __name__ == "__main__":
    main()
