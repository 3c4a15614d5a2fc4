import pytest

from earmark import Verifier, listen, load_system
from earmark.cli import main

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
