from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from earmark import Audio, Verifier, examples, listen, load_system
from earmark.cli import main
from earmark.errors import UnusableSpeechError
from earmark.evaluation.evaluate import evaluate
from earmark.evaluation.experiment import plan_experiment
from earmark.evaluation.readers import read_corpus, read_experiment

PROCESSED_PAIRS = (
    "clipped-opus",
    "denoised",
    "gated",
    "mp3-8k",
    "overdriven",
    "slowed",
    "sped-up",
    "whispered",
)
LOSSLESS_WIDEBAND = (
    *("44k-stereo-24bit.wav", "48k-float.wav", "clip.aiff", "clip.flac", "dc-offset.wav"),
    *(
        "inverted-channel.wav",
        "right-channel-only.wav",
        "sphere-20k-named.wav",
        "unknown-length.wav",
    ),
)


@pytest.mark.parametrize("method", ["builtin", "campplus"])
def test_every_format_is_the_same_voice(method, data, campplus_file):
    system = load_system(method, model_file=campplus_file if method == "campplus" else None)
    reference = system.enrol([listen(data / "formats" / "original.wav")])
    decisions = {
        path.name: system.verify(reference, listen(path)) for path in (data / "formats").iterdir()
    }
    assert [name for name, decision in decisions.items() if not decision] == []
    assert min(decisions[name].score for name in LOSSLESS_WIDEBAND) > 0.99


@pytest.mark.parametrize("method", ["builtin", "campplus", "vq", "sphericity"])
def test_enrol_by_command_and_verify_by_library(method, data, campplus_file, tmp_path):
    *enrolment, probe = sorted((data / "an4" / "fbbh").glob("cen*.flac"))
    impostor = max((data / "an4" / "mblb").glob("cen*.flac"))
    file = campplus_file if method == "campplus" else None
    options = ["--store", tmp_path / "v.db", "--method", method] + (
        ["--model-file", file] if file else []
    )
    assert main([str(each) for each in ("enroll", "fbbh", *enrolment, *options)]) == 0
    with Verifier(tmp_path / "v.db", model_file=file) as voices:
        true, false = voices.verify("fbbh", probe), voices.verify("fbbh", impostor)
    assert true.llr > 0 > false.llr
    assert not false
    assert true or method != "campplus"  # the others often ask a true speaker to try again


@pytest.mark.parametrize(
    ("method", "name", "least"),
    [("builtin", "libri", 0.4), ("builtin", "an4", 0.25), ("campplus", "an4", 0.95)],
)
def test_true_speakers_get_in_and_impostors_do_not(method, name, least, data, campplus_file):
    system = load_system(method, model_file=campplus_file if method == "campplus" else None)
    experiment = read_experiment(data / name / "list.tsv")
    (result,) = evaluate([system], experiment)
    assert result.trials.accepted[result.trials.targets].mean() >= least
    assert result.trials.accepted[~result.trials.targets].mean() <= 2 * system.far


def test_a_stranger_who_is_told_to_retry_cannot_be_added(data, campplus_file, tmp_path):
    def clips(speaker, *names):
        return [next((data / "an4" / speaker).glob(f"{name}-*")) for name in names]

    stranger, later = clips("mcfl", "cen3", "cen7")
    with Verifier(tmp_path / "v.db", method="campplus", model_file=campplus_file) as voices:
        voices.enroll("marh", clips("marh", *(f"an43{n}" for n in range(1, 6)), "cen1"))
        with pytest.raises(UnusableSpeechError, match="trusted"):
            voices.enroll("marh", stranger)
        assert not voices.verify("marh", later)
        assert not voices.store.audit.events()
        voices.enroll("marh", stranger, trusted=True)
        (event,) = voices.store.audit.events()
    assert (event.actor, event.name, event.reason) == ("library", "marh", "trusted")


@pytest.fixture(scope="module")
def campplus(campplus_file):
    return load_system("campplus", model_file=campplus_file)


def test_an_evaluation_gives_the_verdicts_of_a_real_store(
    data, campplus_file, tmp_path, monkeypatch
):
    """On calls, of which a few are wideband, so that every pairing of bands is met."""
    monkeypatch.setenv("EARMARK_PRECISION", "float32")  # int8 magnifies the workers' rounding
    campplus = load_system("campplus", model_file=campplus_file)
    corpus = read_corpus(data / "calls" / "list.tsv")
    rows = [row for row in corpus.rows if row.speaker < "c024"]
    experiment = plan_experiment(replace(corpus, rows=rows))
    alone, together = (
        evaluate([campplus], experiment, store_size=size, cache=tmp_path / "cache")[0].trials
        for size in (1, None)
    )
    changed = np.flatnonzero(alone.accepted != together.accepted)
    assert together.accepted[together.targets].mean() > alone.accepted[alone.targets].mean()
    with Verifier(tmp_path / "v.db", method=campplus) as voices:
        for entry in reversed(experiment.references):  # a speaker's first session stays
            with suppress(UnusableSpeechError):
                voices.enroll(entry.speaker, [each.path for each in entry.recordings], replace=True)
        firsts = {entry.speaker: at for at, entry in reversed([*enumerate(experiment.references)])}
        checked = [at for at in changed if experiment.trials.reference[at] in firsts.values()]
        assert checked
        for at in checked:
            name = experiment.references[experiment.trials.reference[at]].speaker
            decision = voices.verify(
                name, experiment.probes[experiment.trials.probe[at]].recordings[0].path
            )
            assert bool(decision) == together.accepted[at]
            assert decision.llr == pytest.approx(together.llr[at], abs=0.01)


@pytest.mark.parametrize("method", ["campplus", "builtin", "vq", "sphericity"])
@pytest.mark.parametrize("fault", PROCESSED_PAIRS)
def test_processing_that_two_people_share_lets_nobody_in(data, campplus_file, method, fault):
    system = load_system(method, model_file=campplus_file)
    pair = (listen(data / "faults" / f"{fault}-{role}.flac") for role in ("enrol", "impostor"))
    decision = system.compare(*pair)
    assert not decision
    assert (decision.reason == "whispered") == (fault == "whispered")


def test_repeats_thin_speech_and_rumble(data, campplus):
    looped, short, thin, rumble = (
        listen(data / "faults" / f"{name}.flac") for name in ("looped", "short", "thin", "rumble")
    )
    for recordings in ([looped], [short] * 3):
        with pytest.raises(UnusableSpeechError) as refusal:
            campplus.enrol(recordings)
        assert refusal.value.reason == "too_short"
    assert campplus.screen(thin) is campplus.screen(rumble) is None


@pytest.mark.parametrize("method", ["campplus", "builtin", "vq", "sphericity"])
def test_a_second_voice_lets_nobody_in(data, campplus_file, method):
    def heard(name):
        return listen(data / "faults" / f"{name}.flac")

    system = load_system(method, model_file=campplus_file)
    with pytest.raises(UnusableSpeechError) as refusal:
        system.enrol([heard("two-people-enrol")])
    handover = system.verify(system.enrol([heard("handover-enrol")]), heard("handover-probe"))
    announced = system.compare(heard("announcement-enrol"), heard("announcement-impostor"))
    assert refusal.value.reason == handover.reason == announced.reason == "several_voices"
    assert handover.verdict == announced.verdict == "retry"


def test_an_evaluation_asks_a_probe_of_two_voices_to_retry(data, campplus, tmp_path):
    rows = [
        f"{data / 'faults' / name}.flac\t{speaker}\t{role}"
        for name, speaker, role in (
            ("handover-enrol", "a", "enroll"),
            ("handover-probe", "a", "probe"),
            ("two-people-second", "b", "probe"),
        )
    ]
    (listed := tmp_path / "list.tsv").write_text("\n".join(["path\tspeaker\trole", *rows]))
    trials = evaluate([campplus], read_experiment(listed))[0].trials
    assert trials.llr[trials.targets].min() > 0
    assert not trials.accepted.any()


def test_among_forty_the_enrolled_are_named_and_strangers_are_nobody(data, campplus, tmp_path):
    experiment = read_experiment(data / "libri" / "list.tsv")
    firsts = {entry.speaker: entry for entry in reversed(experiment.references)}
    lasts = {entry.speaker: entry.recordings[0].path for entry in experiment.probes}
    known, strange = [], []
    with Verifier(tmp_path / "v.db", method=campplus) as voices:
        for name, entry in firsts.items():
            voices.enroll(name, [each.path for each in entry.recordings], groups=["all"])
        assert voices.duplicates() == []
        for name, path in lasts.items():
            known.append(voices.identify(path, group="all").name == name)
            voices.remove_from_group("all", name)
            strange.append(voices.identify(path, group="all").reason)
            voices.add_to_group("all", name)
        assert voices.enroll("twin", path).close_match == name
    assert np.mean(known) >= 0.8
    assert "match" not in strange
    assert strange.count("nobody") >= 0.8 * len(strange)


def test_an_evaluation_of_attempts_gives_the_verdicts_of_real_ones(data, campplus, tmp_path):
    system, corpus = campplus, read_corpus(data / "room" / "list.tsv")
    chosen = sorted({row.speaker for row in corpus.rows})[:6]
    experiment = plan_experiment(
        replace(corpus, rows=[r for r in corpus.rows if r.speaker in chosen])
    )
    single, pooled = (
        evaluate([system], experiment, store_size=1, tries=tries, cache=tmp_path / "cache")[
            0
        ].trials
        for tries in (1, 3)
    )
    assert pooled.accepted[pooled.targets].mean() > single.accepted[single.targets].mean() + 0.1
    assert not pooled.accepted[~pooled.targets].any()
    sides, paths = pooled.sides, {}
    for probe in experiment.probes:
        paths.setdefault((probe.speaker, probe.session), []).append(probe)
    attempts = [own[at : at + 3] for own in paths.values() for at in range(0, len(own), 3)]
    with Verifier(tmp_path / "v.db", method=system) as voices:
        for at in np.flatnonzero(pooled.targets)[::2]:
            enrolment = experiment.references[sides.reference[at]].recordings
            voices.enroll("one", [each.path for each in enrolment], replace=True)
            attempt = voices.attempt("one")
            for probe in attempts[sides.probe[at]]:
                attempt.hear(probe.recordings[0].path)
            assert bool(attempt.finish()) == pooled.accepted[at]


def test_a_brief_enrolment_behind_an_announcement_is_refused(data, campplus):
    opening = listen(examples.enrolment("ljspeech")[0]).audio.cut(0, 3).samples
    firsts = {e.speaker: e for e in read_experiment(data / "libri" / "list.tsv").references}
    for entry in firsts.values():
        speech = np.concatenate([listen(each.path).audio.samples for each in entry.recordings[:2]])
        with pytest.raises(UnusableSpeechError, match="one voice"):
            campplus.enrol([listen(Audio(np.concatenate([opening, speech[:48_000]]), 16_000))])
