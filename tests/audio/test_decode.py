import io
import os
import signal
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import pytest
from scipy.signal import correlate

from earmark.audio import RATE, load_audio
from earmark.errors import AudioError, UsageError

FORMS = [
    ("wav", "pcm_s16le"),
    ("wav", "pcm_f32le"),
    ("w64", "pcm_s24le"),
    ("aiff", "pcm_s16be"),
    ("caf", "pcm_s16le"),
    ("au", "pcm_mulaw"),
    ("flac", "flac"),
    ("wv", "wavpack"),
    ("ogg", "libopus"),
    ("webm", "libopus"),
    ("mp3", "libmp3lame"),
    ("mp4", "aac"),
    ("adts", "aac"),
    ("asf", "pcm_s16le"),
    ("ipod", "alac"),
    ("avi", "libmp3lame"),
]


@pytest.fixture(scope="module", params=FORMS, ids="-".join)
def encoded(request, encode, speech):
    return encode(speech[0], *request.param)


def likeness(first, second):
    """The correlation at the best delay."""
    first, second = first - first.mean(), second - second.mean()
    return correlate(first, second).max() / np.linalg.norm(first) / np.linalg.norm(second)


def test_each_form_decodes_whatever_its_name(encoded, speech, tmp_path):
    (tmp_path / "clip.m3u8").write_bytes(encoded)
    audio = load_audio(tmp_path / "clip.m3u8")
    assert audio.seconds == pytest.approx(3, abs=0.2)
    assert likeness(audio.samples, speech[0]) > 0.9


@pytest.mark.parametrize("channels", [1, 2, 8])
def test_16_bit_samples_keep_their_exact_values(encode, channels):
    steps = np.random.default_rng(0).integers(-(2**15), 2**15, (channels, 5 * RATE)) / 2**15
    np.testing.assert_array_equal(load_audio(encode(steps), channel=channels).samples, steps[-1])


def test_every_file_in_formats_holds_the_original(data):
    original = load_audio(data / "formats" / "original.wav").samples
    paths = sorted((data / "formats").iterdir())
    assert len(paths) == 22
    for path in paths:
        audio = load_audio(path)
        if path.suffix == ".amr":  # its pauses are dropped, so the rest does not line up
            assert 2.5 < audio.seconds <= 4.1
        else:
            assert audio.seconds == pytest.approx(4, abs=0.1), path.name
            assert likeness(audio.samples, original) > 0.8, path.name


def test_damage_gives_audio_or_a_clear_error(encoded, tmp_path, capfd):
    random, path = np.random.default_rng(0), tmp_path / "damaged"
    for attempt in range(40):
        damaged = np.frombuffer(encoded, np.uint8)[: random.integers(1, 9000)].copy()
        places = random.integers(min(len(damaged), 120 if attempt % 2 else 9000), size=3)
        damaged[places] = random.choice([0, 1, 127, 128, 255], 3)
        path.write_bytes(damaged)
        with suppress(AudioError):
            assert np.isfinite(load_audio(path, max_seconds=30).samples).all()
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("form", [("wav", "pcm_s16le"), ("flac", "flac"), ("ogg", "libopus")])
def test_a_file_cut_short_gives_what_it_holds(encode, speech, form):
    whole = encode(speech[0], *form)
    start = load_audio(whole[: len(whole) * 3 // 4]).samples
    assert 1.5 * RATE < len(start) < 2.6 * RATE
    np.testing.assert_allclose(start[:RATE], load_audio(whole).samples[:RATE], atol=1e-6)


@pytest.mark.parametrize("container", ["wav", "caf", "matroska"])
def test_a_file_written_to_a_pipe_has_no_length(container, tmp_path):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    frame = av.AudioFrame.from_ndarray(np.ones((1, RATE), np.int16), "s16", "mono")
    frame.rate = RATE
    with av.open(pipe := Pipe(), "w", container) as output:
        stream = output.add_stream("pcm_s16le", RATE, layout="mono")
        output.mux(stream.encode(frame))
    (tmp_path / "piped").write_bytes(pipe.getvalue())
    assert load_audio(tmp_path / "piped").seconds == 1


@pytest.mark.parametrize("form", [("wav", "pcm_s16le"), ("flac", "flac")])
def test_tags_need_not_be_utf8(encode, speech, form):
    tagged = encode(speech[0], *form)
    assert b"TITLE" in tagged
    assert load_audio(tagged.replace(b"TITLE", "Zoë é".encode("cp1252"))).seconds == 3


@pytest.mark.parametrize("form", [("ogg", "libopus"), ("adts", "aac"), ("mp3", "libmp3lame")])
def test_files_joined_end_to_end(encode, speech, form):
    joined = encode(speech[0], *form) + encode(speech[1], *form, rate=24_000)
    assert load_audio(joined).seconds == pytest.approx(5, abs=0.3)


def test_every_kind_of_source_agrees(encode, speech, tmp_path):
    wav, path = encode(speech[0][:RATE]), tmp_path / "clip.wav"
    path.write_bytes(wav)
    inside = io.BytesIO(b"preamble" + wav)
    inside.seek(8)
    reading, writing = os.pipe()
    os.write(writing, wav)
    os.close(writing)
    with open(reading, "rb") as pipe, path.open("rb") as file:
        for source in (path, str(path), bytearray(wav), memoryview(wav), inside, pipe, file):
            np.testing.assert_array_equal(load_audio(source).samples, load_audio(wav).samples)
        assert not file.closed


@pytest.mark.parametrize(
    "script",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile '{}'\n",
        "[playlist]\nFile1={}\n",
    ],
)
def test_playlists_and_scripts_are_refused(encode, speech, tmp_path, monkeypatch, script):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp3").write_bytes(encode(speech[0], "mp3", "libmp3lame"))
    (tmp_path / "list.wav").write_text(script.format("other.mp3"))
    with pytest.raises(AudioError, match=r"list\.wav: not audio"):
        load_audio("list.wav")
    with pytest.raises(AudioError, match="No such file"):
        load_audio("concat:other.mp3")


def test_errors_name_the_file_and_the_cause(encode, tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "nan.wav").write_bytes(encode(np.array([0, np.nan, 0]), codec="pcm_f32le"))
    for name, cause in ("empty.wav", "empty"), ("nan.wav", "NaN"), ("absent.wav", "No such file"):
        with pytest.raises(AudioError, match=f"{name}: .*{cause}"):
            load_audio(tmp_path / name)
    with pytest.raises(UsageError, match=r"Audio\(samples, rate\)"):
        load_audio(np.zeros(RATE))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_an_interrupt_is_never_taken_for_the_end_of_the_file(encode, speech):
    wav, lengths = encode(speech[0], repeat=10), set()
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for delay in np.linspace(0.0002, 0.01, 60):
            with suppress(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delay)
                lengths.add(load_audio(wav).seconds)
                signal.setitimer(signal.ITIMER_REAL, 0)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert lengths <= {30}


def test_the_manuals_example():
    page = (Path(__file__).parents[2] / "docs" / "audio.md").read_text("utf-8")
    exec(page.split("```python")[1].split("```")[0], made := {})
    assert made["same"].seconds == pytest.approx(made["telephone"].seconds, abs=0.001)
