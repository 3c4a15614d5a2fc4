import subprocess
import sys

from earmark import examples, load_audio


def test_several_recordings_are_one_attempt(run):
    assert run("verify", "john", examples.SILENCE, *examples.probes("john")).code == 0
    impostor = run("verify", "john", *examples.probes("cori"), "--json")
    assert (impostor.code, impostor.json["verdict"]) == (1, "reject")
    for odd in (["--raw", "mulaw"], ["--raw", "mulaw:8000", "--any-voice"]):
        assert run("verify", "john", examples.SILENCE, *odd).code == 2
    assert "absent.raw" in run("verify", "john", "absent.raw", "--raw", "alaw:8000").err


def test_a_live_stream_is_answered_before_its_input_ends(run):
    samples = load_audio(examples.enrolment("john")[0]).cut(0, 4.5).samples
    command = [sys.executable, "-m", "earmark", "verify", "john", "-", "--raw", "pcm:16000"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as live:
        live.stdin.write((samples * 32767).astype("<i2").tobytes())
        assert (live.wait(60), live.stdout.read(6)) == (0, b"accept")
