from pathlib import Path

import pytest

from earmark.evaluation.corpus import InputError
from earmark.evaluation.readers import read_experiment


def write(folder, **texts):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name.replace("_scp", ".scp").replace("_tsv", ".tsv")).write_text(text)


def trials(experiment):
    """Each trial as its files' names, channels and spans, and its label."""

    def files(entry):
        return [(Path(r.path).name, *filter(None, (r.channel, r.span))) for r in entry.recordings]

    found = experiment.trials
    return [
        (files(experiment.references[r]), *files(experiment.probes[p]), target)
        for r, p, target in zip(found.reference, found.probe, found.target, strict=True)
    ]


def problems(path, **options):
    with pytest.raises(InputError) as caught:
        read_experiment(path, **options)
    return caught.value.problems


def test_voxceleb(tmp_path, placeholders):
    placeholders(tmp_path / "vox/wav", "id1/x/1.wav", "id1/y/2.wav", "id2/z/3.wav")
    write(tmp_path, key="1 id1/x/1.wav id1/y/2.wav\n0 id1/x/1.wav id2\\z\\3.wav\n")
    experiment = read_experiment(tmp_path / "key", audio=[tmp_path / "vox"])
    assert trials(experiment) == [
        ([("1.wav",)], ("2.wav",), True),
        ([("1.wav",)], ("3.wav",), False),
    ]
    assert [entry.speaker for entry in experiment.probes] == ["id1", "id2"]
    (only,) = problems(tmp_path / "key")
    assert "--audio" in only


def test_missing_files_and_one_class_are_named_together(tmp_path, placeholders):
    placeholders(tmp_path, "a/1.wav")
    write(tmp_path, key="1 a/1.wav a/2.wav\n1 a/1.wav a/3.wav\n1 a/3.wav a/2.wav\n")
    found = problems(tmp_path / "key")
    assert found == [
        "line 1: a/2.wav: no such file",
        "line 2: a/3.wav: no such file",
        "there are no non-target trials",
    ]


def test_kaldi_with_segments_and_speakers_in_two_folders(tmp_path, placeholders):
    placeholders(tmp_path, "audio/long call.wav", "audio/b.wav")
    write(
        tmp_path / "enroll",
        wav_scp=f"call {tmp_path}/audio/long call.wav\n",
        segments="u1 call 0.0 4.5\nu2 call 5 -1\n",
        utt2spk="u1 ana\nu2 ana\n",
    )
    write(
        tmp_path / "test", wav_scp="t1 ../audio/b.wav\n", trials="ana t1 target\nu1 t1 nontarget\n"
    )
    first, second = ("long call.wav", (0, 4.5)), ("long call.wav", (5, 7200))
    assert trials(read_experiment(tmp_path / "test", audio=[tmp_path / "enroll"])) == [
        ([first, second], ("b.wav",), True),
        ([first], ("b.wav",), False),
    ]


def test_a_kaldi_speaker_is_never_enrolled_from_its_probes(tmp_path, placeholders):
    placeholders(tmp_path, "1.wav", "2.wav", "3.wav")
    write(
        tmp_path,
        wav_scp="a1 1.wav\na2 2.wav\nb1 3.wav\n",
        utt2spk="a1 ana\na2 ana\nb1 bo\n",
        trials="ana a2 target\nana b1 nontarget\n",
    )
    assert trials(read_experiment(tmp_path))[0] == ([("1.wav",)], ("2.wav",), True)


def test_a_command_in_wav_scp_is_refused_and_not_run(tmp_path, placeholders):
    placeholders(tmp_path, "1.wav")
    write(
        tmp_path,
        wav_scp=f"a 1.wav\nb touch {tmp_path}/ran |\na 1.wav\n",
        segments="u1 a 3 2\nu2 a 0 1\n",
        trials="u2 u2 target\nu2 u1 nontarget\n",
    )
    found = "\n".join(problems(tmp_path))
    assert "wav.scp, line 2: commands are never run" in found
    assert "wav.scp, line 3: a is on line 1 too" in found
    assert "segments, line 1: 3 to 2 s is no segment" in found
    assert not (tmp_path / "ran").exists()


def test_nist_as_distributed(tmp_path, placeholders):
    placeholders(tmp_path / "data", "enrollment/e1.sph", "enrollment/e2.sph", "test/t1.sph")
    write(
        tmp_path / "docs",
        sre_enrollment_tsv="modelid\tsegmentid\tside\n1001\te1.sph\ta\n1001\te2\tb\n",
        key_tsv="modelid\tsegmentid\tside\ttargettype\tsource_type\n"
        "1001\tt1.sph\ta\ttarget\tpstn\n1001\tt1.sph\tb\tnontarget\tvoip\n",
    )
    experiment = read_experiment(tmp_path / "docs/key.tsv")
    model = [("e1.sph", 1), ("e2.sph", 2)]
    assert trials(experiment) == [(model, ("t1.sph", 1), True), (model, ("t1.sph", 2), False)]
    assert list(experiment.columns) == ["source_type"]
    placeholders(tmp_path / "data", "other/t1.sph")
    assert "t1.sph may be any of" in problems(tmp_path / "docs/key.tsv")[0]
