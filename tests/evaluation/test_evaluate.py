import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from earmark import examples, listen, load_audio, load_system
from earmark.errors import UnusableSpeechError
from earmark.evaluation import extraction
from earmark.evaluation.bulk import enrol_corpus
from earmark.evaluation.corpus import InputError, Recording
from earmark.evaluation.evaluate import evaluate
from earmark.evaluation.readers import read_corpus, read_experiment
from earmark.evaluation.sides import make_sides
from earmark.evaluation.summary import summarise
from earmark.evaluation.workers import WorkerError, Workers

ALONE = Workers(jobs=1)


@pytest.fixture
def decoded(monkeypatch):
    """How often each file was decoded."""
    counts = Counter()

    def counting(path, **options):
        counts[path] += 1
        return load_audio(path, **options)

    monkeypatch.setattr(extraction, "load_audio", counting)
    return counts


@pytest.fixture
def awkward(voices, write_wav):
    """The list, with probes and references that the gates refuse or that give no template."""
    folder, speech = voices.parent, listen(examples.probes("cori")[0]).audio
    write_wav(folder / "brief.wav", speech.cut(0, 0.7).samples)
    write_wav(folder / "short.wav", speech.cut(0, 2.5).samples)
    shutil.copy(examples.enrolment("john")[0], folder / "long.opus")
    for name in ("silent-1.opus", "silent-2.opus"):
        shutil.copy(examples.SILENCE, folder / name)
    with voices.open("a") as file:
        file.write(
            "brief.wav\tcori\t\tprobe\nsilent-1.opus\tcori\t\tprobe\nshort.wav\tcori\tb\tenroll\n"
            "long.opus\tjohn\tb\tenroll\nsilent-2.opus\tjohn\tb\tenroll\n"
        )
    return voices


@pytest.mark.parametrize("method", ["offline", "vq"])
def test_verdicts_and_scores_are_those_of_enrolling_and_verifying(awkward, system, method):
    system = system if method == "offline" else load_system(method)
    experiment = read_experiment(awkward)
    (result,) = evaluate([system], experiment, workers=ALONE)
    trials = result.trials
    probes = [listen(entry.recordings[0].path) for entry in experiment.probes]
    verdicts = np.where(trials.accepted, "accept", np.where(trials.rejected, "reject", "retry"))
    for at, entry in enumerate(experiment.references):
        own = experiment.trials.reference == at
        try:
            reference = system.enrol([listen(each.path) for each in entry.recordings])
        except UnusableSpeechError:
            assert entry.name in result.not_enrolled
            assert set(verdicts[own]) == {"retry"}
            continue
        decisions = [system.verify(reference, probe) for probe in probes]
        assert list(verdicts[own]) == [decision.verdict for decision in decisions]
        scores = [decision.score for decision in decisions[:6]]
        assert trials.scores[own][:6] == pytest.approx(scores, abs=1e-3)
    assert result.not_enrolled == ["cori/b", "john/b"]
    assert method == "vq" or trials.accepted.any()


def test_short_audio_keeps_its_score_and_silence_is_counted(awkward, system):
    experiment = read_experiment(awkward)
    (result,) = evaluate([system], experiment, workers=ALONE)
    silent = np.array([e.name.startswith("silent") for e in experiment.probes])
    assert np.array_equal(np.isfinite(result.trials.scores), ~silent[experiment.trials.probe])
    assert result.trials.no_template == {"recordings": 2, "references": 0, "probes": 1}
    assert [failure.reason for failure in result.failures] == ["no_speech"] * 2


def test_a_damaged_file_is_reported_and_the_rest_are_scored(voices, system):
    (voices.parent / "john/p1.opus").write_bytes(b"no audio here")
    (result,) = evaluate([system], read_experiment(voices), workers=ALONE)
    (failure,) = result.failures
    assert (failure.recording, failure.reason) == (
        str(voices.parent / "john/p1.opus"),
        "unreadable",
    )
    assert np.isfinite(result.trials.scores).sum() == 15


def test_a_run_in_which_nothing_can_be_scored_is_an_error(voices, system):
    for path in voices.parent.glob("*/e?.opus"):
        path.write_bytes(b"no audio here")
    with pytest.raises(InputError, match=r"no trial could be scored.*not audio"):
        evaluate([system], read_experiment(voices), workers=ALONE)


def test_a_file_that_vanishes_is_an_error_and_no_lost_trial(voices, system):
    experiment = read_experiment(voices)
    (voices.parent / "cori/e1.opus").unlink()
    with pytest.raises(WorkerError, match=r"e1\.opus: no such file"):
        evaluate([system], experiment, workers=ALONE)


def test_an_uncalibrated_system_gives_scores_alone(voices):
    bare = replace(load_system("sphericity"), calibration=None)
    (result,) = evaluate([bare], read_experiment(voices), workers=ALONE)
    assert np.isfinite(result.trials.scores).all()
    assert result.trials.accepted is result.trials.llr is None


def test_each_file_is_decoded_once_and_a_symmetric_method_sees_it_once(decoded, monkeypatch):
    systems = [load_system("sphericity"), load_system("vq")]
    kind, seen = type(systems[0].method), []
    vectors = kind.frame_vectors

    def spy(method, audio):
        seen.append(audio.seconds)
        return vectors(method, audio)

    monkeypatch.setattr(kind, "frame_vectors", spy)
    a, b = (str(path) for path in examples.enrolment("cori"))
    whole, first, second = Recording(a), Recording(b, span=(0, 3)), Recording(b, span=(3, 6))
    made = make_sides(systems, [(whole, first), (whole,)], [whole, second], workers=ALONE)
    assert decoded == {a: 1, b: 1}
    # The three recordings, and the two ends that a brief enrolment has compared.
    assert (len(seen), seen.count(2.5)) == (5, 2)
    assert [sides.probes[1].quality.duration_s for sides in made] == [3, 3]


def test_an_interrupted_run_resumes_from_the_cache(voices, decoded, tmp_path):
    systems, experiment = [load_system("sphericity"), load_system("vq")], read_experiment(voices)
    expected = evaluate(systems, experiment, workers=ALONE)
    decoded.clear()

    def interrupt(done, total):
        if done == total // 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(systems, experiment, workers=Workers(1, progress=interrupt), cache=tmp_path / "c")
    assert 0 < len(decoded) < 12
    resumed = evaluate(systems, experiment, workers=ALONE, cache=tmp_path / "c")
    assert list(decoded.values()) == [1] * 12
    for one, other in zip(expected, resumed, strict=True):
        assert np.array_equal(one.trials.scores, other.trials.scores)


def test_the_cache_goes_by_content_and_method_and_survives_damage(tmp_path, decoded):
    sphericity = load_system("sphericity")

    def covariance(name, clip, system=sphericity):
        path = shutil.copy(clip, tmp_path / name)
        (made,) = make_sides([system], [], [Recording(str(path))], cache=tmp_path / "cache")
        return made.probes[0].template["covariance"].tolist()

    cori, john = (examples.probes(voice)[0] for voice in ("cori", "john"))
    first = covariance("1.opus", cori)
    assert covariance("renamed.opus", cori) == first
    assert decoded.total() == 1
    assert covariance("1.opus", john) != first
    narrow = replace(sphericity, method=replace(sphericity.method, rate=8000), calibration=None)
    assert covariance("1.opus", cori, narrow) != first
    for entry in (tmp_path / "cache").glob("*/*"):
        entry.write_bytes(entry.read_bytes()[:-9] + bytes(9))
    assert covariance("1.opus", cori) == first
    assert decoded.total() == 4


def test_bulk_enrolment_gives_what_enrol_gives_or_its_refusal(voices, system):
    shutil.copy(examples.SILENCE, voices.parent / "john/e2.opus")
    made = dict(enrol_corpus(system, read_corpus(voices), workers=ALONE))
    expected = system.enrol([listen(path) for path in examples.enrolment("cori")])
    # Workers hold BLAS to one thread, which rounds differently.
    assert made["cori"].quality.values() == pytest.approx(expected.quality.values(), rel=1e-5)
    for name, part in expected.template.items():
        assert made["cori"].template[name] == pytest.approx(part, abs=1e-5)
    assert made["john"].reason == "no_speech"
    assert set(made) == set(examples.VOICES)


def test_two_people_under_one_name_are_a_failure_to_enrol(voices, system):
    shutil.copy(examples.digits("cori"), voices.parent / "john/e2.opus")
    (result,) = evaluate([system], read_experiment(voices), workers=ALONE)
    assert result.not_enrolled == ["john"]
    assert summarise(result.trials).failure_to_enrol == pytest.approx(1 / 3)
