from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from earmark.errors import FormatError, MismatchError, UsageError
from earmark.evaluation.embeddings import Embeddings, back_ends, score_embeddings
from earmark.evaluation.embeddings.plda import fit_plda

NAMES = [f"u{at}" for at in range(12)]
PAIRS = list(product(NAMES[:8], NAMES[4:]))


@pytest.fixture(autouse=True)
def _trials(_in_a_new_folder, monkeypatch):
    monkeypatch.setattr(back_ends, "_CELLS_PER_BLOCK", 500)
    Path("trials").write_text("".join(f"{one} {other}\n" for one, other in PAIRS))


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def wespeaker_as_norm(one, other, members, mean, top):
    """Each side standardises the centred cosine by its own highest cosines with the cohort."""
    halves = []
    for side in (one, other):
        nearest = sorted(cosine(side - mean, member - mean) for member in members)[-top:]
        halves.append((cosine(one - mean, other - mean) - np.mean(nearest)) / np.std(nearest) / 2)
    return sum(halves)


def test_cosine_and_centring(drawn):
    vectors, cohort = drawn(*NAMES), drawn(*"abc")
    mean = np.mean(list(cohort.values()), axis=0)
    plain = score_embeddings(vectors, "trials").values
    centred = score_embeddings(vectors, "trials", cohort=cohort, normalisation="none").values
    for found, shift in ((plain, 0), (centred, mean)):
        expected = [cosine(vectors[a] - shift, vectors[b] - shift) for a, b in PAIRS]
        assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "top"),
    [({}, 24), ({"top": 10}, 10), ({"top": 999}, 320), ({"normalisation": "s"}, 320)],
)
def test_as_norm_is_wespeakers(drawn, options, top):
    vectors, cohort = drawn(*NAMES), drawn(*map(str, range(320)))
    members = np.array(list(cohort.values()), float)
    found = score_embeddings(vectors, "trials", cohort=cohort, **options).values
    expected = [
        wespeaker_as_norm(vectors[a], vectors[b], members, members.mean(axis=0), top)
        for a, b in PAIRS[::5]
    ]
    assert found[::5] == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_a_labelled_cohort_is_its_speakers_means_as_in_wespeaker(drawn):
    vectors, cohort = drawn(*NAMES), drawn(*(f"c{at}" for at in range(50)))
    rows, speakers = np.array(list(cohort.values()), float), np.sqrt(np.arange(50)).astype(int)
    lines = [f"c{at} s{speaker}\n" for at, speaker in enumerate(speakers)]
    Path("utt2spk").write_text("".join(lines[::-1]) + "unused s1\n")
    found = score_embeddings(vectors, "trials", cohort=cohort, cohort_speakers="utt2spk", top=5)
    members = [rows[speakers == speaker].mean(axis=0) for speaker in range(8)]
    expected = [
        wespeaker_as_norm(vectors[a], vectors[b], members, rows.mean(axis=0), 5) for a, b in PAIRS
    ]
    assert found.values == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_z_norm_is_the_references_half_and_t_norm_the_probes(drawn):
    vectors, cohort = drawn(*NAMES), drawn(*"abcdef")
    mean = np.mean(list(cohort.values()), axis=0)
    one, other = (vectors[name] - mean for name in PAIRS[0])
    for normalisation, side in (("z", one), ("t", other)):
        impostors = [cosine(side, member - mean) for member in cohort.values()]
        found = score_embeddings(vectors, "trials", cohort=cohort, normalisation=normalisation)
        expected = (cosine(one, other) - np.mean(impostors)) / np.std(impostors)
        assert found.values[0] == pytest.approx(expected, rel=1e-4)


MEAN = np.array([5.0, -3, 1])
BETWEEN = np.array([[4.0, 1, 0], [1, 2, -0.5], [0, -0.5, 1]])
WITHIN = np.array([[1.0, -0.4, 0.2], [-0.4, 0.8, 0], [0.2, 0, 1.5]])


def gaussians(counts, seed=0):
    random = np.random.default_rng(seed)
    speakers = np.repeat(np.arange(len(counts)), counts)
    centres = random.multivariate_normal(MEAN, BETWEEN, len(counts))[speakers]
    return centres + random.multivariate_normal(np.zeros(3), WITHIN, len(speakers)), speakers


def log_likelihood(rows, mean, between, within):
    """Of one speaker's embeddings, as one long Gaussian vector."""
    count = len(rows)
    covariance = np.kron(np.ones((count, count)), between) + np.kron(np.eye(count), within)
    return multivariate_normal(np.tile(mean, count), covariance).logpdf(np.ravel(rows))


def closed_form(enrolled, probe, *model):
    apart = log_likelihood(enrolled, *model) + log_likelihood([probe], *model)
    return log_likelihood([*enrolled, probe], *model) - apart


def balanced_model(rows, takes):
    """Maximum likelihood, where every speaker has as many recordings."""
    grouped = rows.reshape(-1, takes, rows.shape[1])
    centres = grouped.mean(axis=1)
    residuals = (grouped - centres[:, None]).reshape(rows.shape)
    within = residuals.T @ residuals / (len(rows) - len(centres))
    return centres.mean(axis=0), np.cov(centres.T, bias=True) - within / takes, within


def plda_scores(rows, speakers, vectors, **options):
    ids = [f"c{at}" for at in range(len(rows))]
    return score_embeddings(
        dict(zip(NAMES, vectors, strict=True)),
        "trials",
        cohort=Embeddings(ids, rows),
        cohort_speakers=dict(zip(ids, map(str, speakers), strict=True)),
        back_end="plda",
        **options,
    ).values


@pytest.mark.parametrize("length_norm", [False, True])
def test_plda_is_the_closed_form(length_norm):
    (rows, speakers), (vectors, _) = gaussians([4] * 200), gaussians([3] * 4, seed=1)
    Path("models").write_text("one u0\nthree u3 u4 u5\n")
    Path("trials").write_text("one u1\none u9\nthree u1\nthree u9\n")
    found = plda_scores(rows, speakers, vectors, enrolment="models", length_norm=length_norm)
    if length_norm:
        rows, vectors = (each - rows.mean(axis=0) for each in (rows, vectors))
        rows, vectors = (each / np.linalg.norm(each, axis=1)[:, None] for each in (rows, vectors))
    model = balanced_model(rows, 4)
    sides = product([vectors[:1], vectors[3:6]], vectors[[1, 9]])
    assert found == pytest.approx([closed_form(*pair, *model) for pair in sides], abs=1e-4)


def test_plda_finds_the_true_covariances_from_uneven_speakers():
    plda = fit_plda(*gaussians([1, 1, 2, 12] * 5000))
    back = np.linalg.inv(plda.transform)
    assert plda.mean == pytest.approx(MEAN, abs=0.05)
    assert back.T @ back == pytest.approx(WITHIN, abs=0.03)
    assert back.T @ np.diag(plda.between) @ back == pytest.approx(BETWEEN, abs=0.1)


def test_training_raises_the_likelihood_for_uneven_speakers(monkeypatch):
    rows, speakers = gaussians([1, 1, 1, 9] * 10)

    def likelihood():
        plda = fit_plda(rows, speakers)
        back = np.linalg.inv(plda.transform)
        model = plda.mean, back.T @ np.diag(plda.between) @ back, back.T @ back
        return sum(log_likelihood(rows[speakers == each], *model) for each in range(40))

    trained = likelihood()
    monkeypatch.setattr("earmark.evaluation.embeddings.plda._EM_STEPS", 0)
    assert trained > likelihood() + 0.1


def test_plda_with_s_norm():
    (rows, speakers), (vectors, _) = gaussians([4] * 30), gaussians([3] * 4, seed=1)
    found = plda_scores(rows, speakers, vectors, length_norm=False, normalisation="s")
    model, members = balanced_model(rows, 4), rows.reshape(30, 4, 3).mean(axis=1)
    raw = closed_form(vectors[:1], vectors[4], *model)
    impostors = np.array([[closed_form([v], m, *model) for m in members] for v in vectors[[0, 4]]])
    expected = np.mean((raw - impostors.mean(axis=1)) / impostors.std(axis=1))
    assert found[0] == pytest.approx(expected, rel=1e-4)


def test_plda_passes_over_a_dead_unit_and_refuses_too_few_recordings():
    (rows, speakers), (vectors, _) = gaussians([4] * 30), gaussians([3] * 4, seed=1)
    wide_rows, wide = (np.pad(each, ((0, 0), (0, 1))) for each in (rows, vectors))
    expected = plda_scores(rows, speakers, vectors)
    assert plda_scores(wide_rows, speakers, wide) == pytest.approx(expected, abs=1e-4)
    for counts in ([1] * 20, [2, 2] + [1] * 20):
        with pytest.raises(UsageError, match="too small for PLDA"):
            plda_scores(*gaussians(counts), vectors)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"back_end": "plda"}, UsageError, "needs --cohort and --cohort-speakers"),
        ({"back_end": "lda"}, UsageError, "cosine or plda"),
        ({"cohort": None, "normalisation": "s"}, UsageError, "--norm needs --cohort"),
        ({"cohort": None, "top": 9}, UsageError, "--top is for AS-norm"),
        ({"top": 1}, UsageError, "at least 2"),
        ({"cohort": {"a": [1, 2], "b": [2, 1]}}, MismatchError, "have 2 numbers.* have 8"),
        ({"cohort_speakers": {"a": "x", "b": "x"}}, UsageError, "at least 2 speakers"),
        ({"cohort_speakers": {"a": "x"}}, FormatError, "'b' has no speaker"),
        ({"cohort_speakers": {"a": "x", "b": "y", "b.wav": "z"}}, FormatError, "'b' has several"),
    ],
)
def test_refusals(drawn, options, error, message):
    with pytest.raises(error, match=message):
        score_embeddings(drawn(*NAMES), "trials", **{"cohort": drawn("a", "b")} | options)


def test_a_cohort_of_another_model_or_of_the_trials_own_recordings(drawn, caplog):
    rows = np.array(list(drawn(*NAMES).values()))
    ours = Embeddings(NAMES, rows, [], "builtin", "1")
    with pytest.raises(MismatchError, match="another model"):
        score_embeddings(ours, "trials", cohort=Embeddings(NAMES, rows, [], "campplus", "2"))
    score_embeddings(ours, "trials", cohort=drawn(*NAMES))
    assert not caplog.text
    score_embeddings(ours, "trials", cohort=ours)
    assert "has 12 of the trials' own" in caplog.text
