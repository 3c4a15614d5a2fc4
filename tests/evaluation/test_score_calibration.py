import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from earmark.errors import UsageError
from earmark.evaluation.score_calibration import fit_calibration


def drawn(gaps, trials=5000):
    random = np.random.default_rng(0)
    targets = random.random(trials) < 0.2
    shared = random.normal(size=(trials, 1))
    return random.normal(targets[:, None] * gaps, 0.7) + 0.7 * shared, targets


@pytest.mark.parametrize("prior", [0.5, 0.01])
@pytest.mark.parametrize("gaps", [[2], [5.5], [3, 2, -1]])
def test_the_fit_agrees_with_scikit_learn(gaps, prior):
    scores, targets = drawn(gaps)
    shares = {True: prior / targets.mean(), False: (1 - prior) / (~targets).mean()}
    model = LogisticRegression(C=1e12, class_weight=shares, tol=1e-12, solver="newton-cholesky")
    expected = model.fit(scores, targets).decision_function(scores) - logit(prior)
    calibration = fit_calibration(scores, targets, prior=prior)
    assert calibration.weights == pytest.approx(model.coef_[0], rel=1e-5)
    np.testing.assert_allclose(calibration.llr(scores), expected, atol=1e-4)
    assert not calibration.separable


def test_units_copies_and_constants_change_nothing():
    scores, targets = drawn([2])
    awkward = np.column_stack([1e-3 * scores + 1e4, -1e6 * scores, np.full(len(scores), 0.1)])
    calibration = fit_calibration(awkward, targets)
    expected = fit_calibration(scores, targets).llr(scores)
    np.testing.assert_allclose(calibration.llr(awkward), expected, atol=1e-4)
    assert calibration.weights[2] == 0


@pytest.mark.parametrize("trials", [20, 5000])
def test_separable_scores_claim_about_as_much_as_the_trials_can_show(trials):
    scores, targets = drawn([40], trials)
    calibration = fit_calibration(scores, targets)
    llr = calibration.llr(scores)
    assert calibration.separable
    np.testing.assert_equal(llr > 0, targets)
    assert 0.4 * np.log(trials) < np.abs(llr).max() < 1.5 * np.log(trials)


def test_scores_that_say_nothing_give_llrs_of_zero():
    calibration = fit_calibration([3, 3, 3], [1, 0, 0], prior=0.1)
    assert not calibration.separable
    assert calibration.llr([3, 9]) == pytest.approx([0, 0], abs=1e-6)


def test_an_unscored_trial_is_left_out_and_stays_unscored():
    scores, targets = drawn([2, -1], 200)
    scores[0, 1] = -np.inf
    calibration = fit_calibration(scores, targets)
    assert calibration == fit_calibration(scores[1:], targets[1:])
    assert np.isneginf(calibration.llr(scores)).tolist() == [True] + [False] * 199


@pytest.mark.parametrize(
    ("scores", "targets", "message"),
    [
        ([1, np.nan], [0, 1], "NaN"),
        ([-1e30, 1, 2, 3, 4, 5], [0, 0, 1, 0, 1, 1], "-1e.30 is too far"),
        ([1, 2], [0, 1, 1], "one label"),
        ([1, 2], ["nontarget", "target"], "one label"),
        ([1, -np.inf], [0, 1], "no target trial"),
        ([[1, 2], [2, 1]], [0, 1], "for 2 scores a trial, not 1"),
    ],
)
def test_faults_are_named(scores, targets, message):
    with pytest.raises(UsageError, match=message):
        fit_calibration(scores, targets).llr([1, 2])
