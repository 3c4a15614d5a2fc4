import json

import pytest

from earmark import Audio, Verifier, examples, load_audio
from earmark.cli import main


@pytest.fixture(scope="module")
def speakers(tmp_path_factory, write_wav):
    """Each example voice at four pitches, as twelve speakers."""
    folder = tmp_path_factory.mktemp("speakers")
    for voice in examples.VOICES:
        for take, clip in enumerate(examples.probes(voice)):
            samples = load_audio(clip).samples
            for rate in (14_000, 15_400, 17_000, 18_700):
                shifted = Audio(samples, rate).resampled(16_000).samples
                write_wav(folder / f"{voice}-{rate}" / f"{take}.wav", shifted)
    return folder


def test_a_calibration_applies_to_a_store_without_new_enrolments(speakers, tmp_path, capsys):
    store, output, probe = tmp_path / "v.db", tmp_path / "own.system", examples.probes("john")[0]
    with Verifier(store, method="builtin", far=0.05) as voices:
        voices.enroll("john", examples.enrolment("john"))
        before = voices.verify("john", probe)
        options = ["--method", "builtin", "--far", "0.05", "--jobs", "1", "--json"]
        arguments = ["calibrate", speakers, "--store", store, "--output", output, *options]
        assert main(list(map(str, arguments))) == 0
        after = voices.verify("john", probe)
        assert after
        assert after.llr != before.llr
        assert not voices.verify("john", examples.probes("cori")[0])
    report = json.loads(capsys.readouterr().out)
    assert (report["targets"], report["nontargets"]) == (12, 3 * 4 * 3)
    assert report["far"] < 0.2
    assert 0.001 < report["lowest_far"] <= 0.05
    compare = ["compare", str(probe), str(probe), "--method", str(output)]
    assert main([*compare, "--far", "0.05"]) == 0
    assert main(compare) == 2
    assert "down to" in capsys.readouterr().err


def test_too_few_speakers_are_refused_before_any_work(voices, tmp_path, capsys):
    output = tmp_path / "own.system"
    assert main(["calibrate", str(voices), "--method", "builtin", "--output", str(output)]) == 2
    assert "needs 12 speakers, not 3" in capsys.readouterr().err
    assert not output.exists()
