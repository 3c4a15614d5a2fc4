import unicodedata
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from earmark.errors import FormatError
from earmark.evaluation.corpus import InputError
from earmark.evaluation.readers import read_corpus, read_experiment

ROWS = [
    ("path", "speaker", "session", "role", "gender"),
    ("zoé b/1.wav", "zoé", "mon", "enroll", "f"),
    ("zoé b/2.wav", "zoé", "mon", "enroll", "f"),
    ("zoé b/3.wav", "zoé", "mon", "probe", "f"),
    ("zoé b/4.wav", "zoé", "tue", "probe", "f"),
    ("007/1.wav", "007", "", "enroll", "m"),
    ("007/2.wav", "007", "", "probe", "m"),
]
CLEAN = "".join("\t".join(row) + "\n" for row in ROWS)


@pytest.fixture
def save(tmp_path, placeholders):
    placeholders(tmp_path, *(row[0] for row in ROWS[1:]))

    def save(text):
        (tmp_path / "list.tsv").write_bytes(text.encode())
        return tmp_path / "list.tsv"

    return save


def pairs(experiment):
    trials = experiment.trials
    return {
        (experiment.references[r].name, experiment.probes[p].name): target
        for r, p, target in zip(trials.reference, trials.probe, trials.target, strict=True)
    }


def problems(path):
    with pytest.raises(InputError) as caught:
        read_experiment(path)
    assert all(problem in str(caught.value) for problem in caught.value.problems)
    return caught.value.problems


def test_every_probe_meets_every_reference_outside_its_own_session(save):
    experiment = read_experiment(save(CLEAN))
    assert [len(entry.recordings) for entry in experiment.references] == [2, 1]
    assert experiment.probes[0].columns == {"gender": "f"}
    assert pairs(experiment) == {
        ("zoé/mon", "zoé b/4.wav"): True,
        ("zoé/mon", "007/2.wav"): False,
        ("007", "zoé b/3.wav"): False,
        ("007", "zoé b/4.wav"): False,
        ("007", "007/2.wav"): True,
    }


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\t", ","),
        "Recordings, spring\n\n" + CLEAN.replace("\t", ";") + ";;;;\n",
        "".join(" ".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("path", "Path").replace("role", "ROLE").replace("enroll", "Enrol"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN + CLEAN.splitlines()[1],
    ],
    ids=["windows", "commas", "title", "spaces", "backslashes", "case", "nfd", "repeated-row"],
)
def test_a_list_as_people_save_it_reads_like_a_clean_one(save, text):
    expected = read_corpus(save(CLEAN))
    assert read_corpus(save(text)) == expected


def test_every_problem_is_named_at_once(save, tmp_path):
    (tmp_path / "empty.wav").touch()
    extra = [
        "gone.wav\tann\t\tprobe",
        "empty.wav\t\t\tprobe",
        "007\tann\t\ttrain",
        "007/1.wav\tann\t\tenroll",
        "zoé b/1.wav\tzoé\tmon\tprobe",  # in a named session, it never meets its own reference
        "007/2.wav\t007\t\tenroll",
    ]
    assert problems(save(CLEAN + "\n".join(extra))) == [
        "line 8: gone.wav: no such file",
        "line 9: empty.wav: the file is empty",
        "line 9: the speaker is empty",
        "line 10: 007: not a file",
        "line 10: the role must be enroll or probe, not 'train'",
        "line 11: 007/1.wav has another speaker or session on line 6",
        "line 13: 007/2.wav would be compared with itself: see line 7",
    ]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ((1, 4), "no non-target trials"),
        ((1, 3, 6), "no target trials"),
        ((1, 5), "no recording has the role 'probe'"),
    ],
)
def test_one_class_is_named_beside_a_missing_file(save, lines, cause):
    text = "\n".join("\t".join(ROWS[line]) for line in (0, *lines))
    missing, lacking = problems(save(text + "\ngone.wav\tzoé\tmon\tenroll\tf"))
    assert "gone.wav" in missing
    assert cause in lacking


def test_a_name_typed_in_two_cases_is_not_taken_for_two_people(save):
    (only,) = problems(save(CLEAN.replace("zoé\ttue", "Zoé\ttue")))
    assert "'Zoé' and 'zoé' differ only in letter case" in only


def test_a_missing_column_is_named(save):
    assert problems(save(CLEAN.replace("speaker", "who"))) == ["the header has no column 'speaker'"]


def test_too_many_trials_are_refused_before_they_are_made(save, monkeypatch):
    monkeypatch.setattr("earmark.evaluation.experiment.MAX_TRIALS", 5)
    assert "6 trials is over the limit of 5" in problems(save(CLEAN))[0]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(CLEAN)), st.integers(0, 40), st.text('\t\n",;\\/\0 a1é', max_size=6))
def test_a_damaged_list_is_read_or_refused_clearly(save, start, length, junk):
    with suppress(FormatError):
        trials = read_experiment(save(CLEAN[:start] + junk + CLEAN[start + length :])).trials
        assert trials.targets > 0
        assert trials.nontargets > 0
