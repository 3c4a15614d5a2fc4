import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import det_curve, log_loss, roc_curve

from earmark.errors import UsageError
from earmark.evaluation import metrics
from earmark.evaluation.metrics import Costs, error_curve
from earmark.evaluation.score_files import read_scores

seeds = st.integers(0, 2**32 - 1)
decimals = st.sampled_from([0, 1, 12])


def random_trials(seed, decimals=12):
    random = np.random.default_rng(seed)
    targets = np.append(random.random(random.integers(5, 800)) < 0.3, [True, False])
    return (random.normal(size=len(targets)) + 1.5 * targets).round(decimals), targets


@pytest.mark.parametrize(
    ("prior", "actual", "least"), [(0.01, 0.35877872, 0.34593062), (0.5, 0.46189885, 0.43686049)]
)
def test_published_costs(data, prior, actual, least):
    trials = read_scores(data / "scores" / "ru.2009.table.gz")
    costs = Costs(prior, c_miss=10, c_fa=1)
    assert metrics.actual_dcf(trials.llr, trials.targets, costs) == pytest.approx(actual, abs=1e-8)
    assert metrics.min_dcf(trials.curve, costs) == pytest.approx(least, abs=1e-8)


@given(seeds, decimals)
def test_discrimination_agrees_with_scikit_learn(seed, decimals):
    scores, targets = random_trials(seed, decimals)
    curve = error_curve(scores, targets)
    far, hits, _ = roc_curve(targets, scores, drop_intermediate=False)
    along = np.arange(len(far))
    meeting = brentq(lambda at: np.interp(at, along, far + hits - 1), 0, along[-1])
    assert metrics.eer(curve) == pytest.approx(np.interp(meeting, along, far), abs=1e-9)
    cost = (0.05 * 2 * (1 - hits) + 0.95 * 3 * far).min() / 0.1
    assert metrics.min_dcf(curve, Costs(0.05, 2, 3)) == pytest.approx(cost)
    assert metrics.miss_at_far(curve, 0.1) == pytest.approx(1 - hits[far <= 0.1].max())
    far, miss, thresholds = det_curve(targets, scores)
    assert metrics.error_rates(scores, targets, thresholds[0]) == pytest.approx((far[0], miss[0]))


@given(seeds, decimals)
def test_cllr_agrees_with_scikit_learn(seed, decimals):
    llr, targets = random_trials(seed, decimals)
    balance = np.where(targets, 1 / targets.sum(), 1 / (~targets).sum())

    def bits(posterior):
        return log_loss(targets, posterior, sample_weight=balance) / np.log(2)

    assert metrics.cllr(llr, targets) == pytest.approx(bits(1 / (1 + np.exp(-llr))))
    best = IsotonicRegression().fit_transform(llr, targets, sample_weight=balance)
    assert metrics.min_cllr(error_curve(llr, targets)) == pytest.approx(bits(best), abs=1e-9)


@given(seeds)
def test_the_order_of_tied_rows_does_not_matter(seed):
    scores, targets = random_trials(seed, decimals=0)
    rates = {
        metrics.eer(error_curve(scores[order], targets[order]))
        for order in (np.argsort(targets), np.argsort(~targets))
    }
    assert len(rates) == 1


@pytest.mark.parametrize(
    ("scores", "eer", "min_cllr"),
    [([1, 1, 1, 1], 0.5, 1), ([0, 1, 2, 3], 0, 0), ([3, 2, 1, 0], 1, 1), ([0, 2, 1, 3], 0.5, 0.5)],
)
def test_known_answers(scores, eer, min_cllr):
    curve = error_curve(scores, [False, False, True, True])
    assert (metrics.eer(curve), metrics.min_cllr(curve)) == pytest.approx((eer, min_cllr))


def test_an_unscored_true_claim_is_a_miss():
    curve = error_curve([-np.inf, 5, 6, 7, 0, 1, 2, 3], [True] * 4 + [False] * 4)
    assert metrics.miss_at_far(curve, 0.5) == metrics.eer(curve) == 0.25


def test_hter_takes_its_threshold_from_other_trials():
    targets = np.array([False, False, True, True])
    threshold = metrics.eer_threshold(error_curve([0, 1, 3, 4], targets))
    assert threshold == 2
    assert metrics.hter(np.array([0, 2.5, 3, 4]), targets, threshold) == 0.25


def test_each_speaker_has_a_threshold_of_their_own():
    scores, targets = np.array([0, 1, 10, 11, 5]), np.array([0, 1, 0, 1, 0], bool)
    speakers = np.array([0, 0, 1, 1, 2])
    np.testing.assert_equal(metrics.speaker_eers(scores, targets, speakers), [0, 0, np.nan])
    assert metrics.per_speaker_eer(scores, targets, speakers) == 0
    assert metrics.per_speaker_eer(scores, targets, np.arange(5)) is None


@pytest.mark.parametrize(
    ("scores", "targets", "cause"),
    [
        ([1, np.nan], [1, 0], "NaN"),
        ([1, 2], [1, 1], "no nontarget"),
        ([1, 2], [0, 0], "no target"),
        ([1, 2, 3], [0, 1], "shape"),
    ],
)
def test_unusable_trials_are_refused(scores, targets, cause):
    with pytest.raises(UsageError, match=cause):
        error_curve(scores, targets)


@pytest.mark.parametrize("costs", [(0, 1, 1), (1, 1, 1), (np.nan, 1, 1), (0.5, 0, 1), (0.5, 1, -1)])
def test_impossible_costs_are_refused(costs):
    with pytest.raises(UsageError):
        Costs(*costs)
