"""Error rates at the default verdicts, each set under a calibration that never heard its corpus.

python -m benchmarks.verdicts CORPUS... --work FOLDER --data FOLDER
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.verdict_sets import cases
from earmark.decision.fitting.material import alike
from earmark.evaluation.calibrate.conditions import CONDITIONS
from earmark.evaluation.evaluate import score_trials
from earmark.evaluation.metrics import eer, error_curve
from earmark.evaluation.summary import summarise
from earmark.evaluation.workers import Workers
from training.calibrations import add_options, bare_systems, calibrated, materials

# The folder of calibration material that holds each set's speakers.
CORPUS_OF = {
    "libri": "libri-dev-clean",
    "room": "libri-dev-clean",
    "phone": "libri-dev-clean",
    "an4": "an4",
}
HEADINGS = (
    "Set",
    "Stress",
    "EER",
    "False accepts",
    "Same gender",
    "True accepts",
    "Wrong rejects",
    "Cllr",
)


def without_each_corpus(system, material, corpora):
    def without(corpus):
        others = material.where(lambda take: take.corpus != corpus)
        return calibrated(system, others)

    return {corpus: without(corpus) for corpus in corpora}


def row(trials):
    summary = summarise(trials)

    def percent(name, digits, flip=False):
        values = np.array([getattr(summary, name), *summary.intervals[name]])
        value, *ends = 100 * (1 - values if flip else values)
        return f"{value:.{digits}f} ({min(ends):.{digits}f}-{max(ends):.{digits}f})"

    return [
        percent("eer", 2),
        percent("far", 3),
        percent("far_same_gender", 3),
        percent("frr", 1, flip=True),
        f"{100 * trials.rejected[trials.targets].mean():.1f}",
        f"{summary.cllr:.2f}",
    ]


def eer_by_gender(trials):
    genders = trials.sides.references.columns["gender"][trials.sides.reference]
    within = trials.sides.agreement("gender") == 1
    chosen = {gender: within & (genders == gender) for gender in "fm"}
    curves = {
        gender: error_curve(trials.scores[at], trials.targets[at]) for gender, at in chosen.items()
    }
    return ", ".join(f"{gender} {100 * eer(curve):.2f}" for gender, curve in curves.items())


def print_other_corpora(system, material):
    corpora = sorted({take.corpus for take in material.probes} - set(CORPUS_OF.values()))
    print(f"\n| Corpus left out | {' | '.join(CONDITIONS)} |\n{'|---' * (1 + len(CONDITIONS))}|")
    for corpus, judge in without_each_corpus(system, material, corpora).items():
        rates = [false_accepts(judge, material, corpus, condition) for condition in CONDITIONS]
        print(f"| `{corpus}` | {' | '.join(f'{100 * rate:.2f}' for rate in rates)} |", flush=True)


def false_accepts(system, material, corpus, condition):
    """Among the material's own trials: references over 11 s against probes of 2 to 5 s."""
    heard = material.where(lambda take: (take.corpus, take.condition) == (corpus, condition))
    references = [take for take in heard.references if take.side.quality.speech_s > 11]
    probes = [take for take in heard.probes if 2 < take.side.quality.speech_s < 5]
    scores = system.score([take.side for take in references], [take.side for take in probes])
    return scores.accepted[~alike(references, probes, lambda take: take.voice)].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--data", type=Path, required=True, help="holds the evaluation sets")
    parser.add_argument("--other-corpora", action="store_true", help="leave those out in turn too")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--cache", type=Path, help="keeps the templates of the evaluation sets")
    options = parser.parse_args()
    systems = bare_systems(options)
    for system, material in zip(systems, materials(systems, options), strict=True):
        by_gender = {}
        held_out = without_each_corpus(system, material, set(CORPUS_OF.values()))
        print(f"\n### `{system.name}`\n\n| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|")
        for name, stress, experiment, made in cases(
            system, options.data, options.cache, Workers(options.jobs)
        ):
            trials = score_trials(held_out[CORPUS_OF[name]], experiment, made)
            print(f"| `{name}` | {stress} | {' | '.join(row(trials))} |", flush=True)
            by_gender.setdefault(name, eer_by_gender(trials))
        print(f"\nEER within each gender, as listed: {by_gender}")
        if options.other_corpora:
            print_other_corpora(system, material)


if __name__ == "__main__":
    main()
