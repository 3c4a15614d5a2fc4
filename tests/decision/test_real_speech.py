import pytest

from earmark import Verifier, listen, load_system
from earmark.cli import main
from earmark.errors import UnusableSpeechError
from earmark.evaluation.evaluate import evaluate
from earmark.evaluation.readers import read_experiment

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


@pytest.mark.parametrize(("method", "least"), [("builtin", 0.5), ("campplus", 0.95)])
def test_true_speakers_get_in_and_impostors_do_not(method, least, data, campplus_file):
    system = load_system(method, model_file=campplus_file if method == "campplus" else None)
    experiment = read_experiment(data / "an4" / "list.tsv")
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
