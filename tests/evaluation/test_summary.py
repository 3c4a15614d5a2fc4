import json

import numpy as np
import pytest

from earmark.evaluation.metrics import intervals
from earmark.evaluation.summary import ScoredTrials, Sides, SideTable, summarise


def simulated(seed=0, speakers=30, takes=8, spread=0.7, threshold=1.5):
    """Every probe meets every speaker, and some speakers are harder than others."""
    random = np.random.default_rng(seed)
    names = np.array([f"s{number}" for number in range(speakers)])
    gender = np.resize(["f", "M"], speakers)
    owner = np.repeat(np.arange(speakers), takes)
    sides = Sides(
        SideTable(names, names, columns={"gender": np.strings.lower(gender)}),
        SideTable(np.arange(len(owner)).astype(str), names[owner], None, {"gender": gender[owner]}),
        *np.divmod(np.arange(speakers * len(owner)), len(owner)),
    )
    targets = sides.reference == owner[sides.probe]
    ease = 2.5 + spread * random.normal(size=speakers)
    scores = random.normal(size=len(targets)) + targets * ease[sides.reference]
    return ScoredTrials("m", scores, targets, sides, scores, scores > threshold, scores < 0)


def test_verdict_rates_count_retries_and_same_gender_impostors():
    trials = simulated()
    summary, true = summarise(trials), trials.scores[trials.targets]
    alike = trials.sides.reference % 2 == trials.sides.probe // 8 % 2
    assert summary.frr == np.mean(true <= 1.5)
    assert summary.retry_rate == np.mean((true >= 0) & (true <= 1.5))
    assert summary.far == np.mean(trials.scores[~trials.targets] > 1.5)
    assert summary.far_same_gender == np.mean(trials.scores[alike & ~trials.targets] > 1.5)
    document = json.loads(json.dumps(summary.to_dict(), allow_nan=False))
    assert (document["targets"], document["nontargets"]) == (240, 6960)
    for name, (low, high) in document["intervals"].items():
        assert low < document[name] < high


def test_intervals_match_the_spread_over_new_speakers(monkeypatch):
    monkeypatch.setattr(intervals, "_RESAMPLES", 60)
    summaries = [summarise(simulated(seed, 20, 20, spread=1.2)) for seed in range(25)]
    for name in ("eer", "frr"):
        spread = np.std([getattr(summary, name) for summary in summaries])
        width = np.mean([np.ptp(summary.intervals[name]) for summary in summaries])
        # Resampling trials, not speakers, would give under half of this.
        assert width == pytest.approx(3.92 * spread, rel=0.3)


def test_thinning_hardly_moves_an_interval(monkeypatch):
    monkeypatch.setattr(intervals, "_RESAMPLES", 50)
    trials = simulated(takes=30)
    monkeypatch.setattr(intervals, "_KEPT_WHOLE", 10**6)
    whole = summarise(trials).intervals
    monkeypatch.setattr(intervals, "_KEPT_WHOLE", 1000)
    for name, interval in summarise(trials).intervals.items():
        assert interval == pytest.approx(whole[name], rel=0.04)


def test_no_false_accepts_is_not_certainty():
    assert summarise(simulated(threshold=99)).intervals["far"] == (0, 3 / 6960)


def test_few_speakers_give_no_intervals():
    assert summarise(simulated(speakers=3)).intervals == {}


def test_a_single_target_speaker_still_gets_intervals():
    trials = simulated()
    own = trials.sides.reference == 0
    sides = Sides(trials.sides.references, trials.sides.probes, own[own] * 0, np.flatnonzero(own))
    summary = summarise(ScoredTrials("m", trials.scores[own], trials.targets[own], sides))
    assert summary.intervals["eer"][0] <= summary.eer <= summary.intervals["eer"][1]
