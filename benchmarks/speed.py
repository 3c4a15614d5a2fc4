"""Earmark beside its peers, and beside its earlier release. Each function gives rows."""

from dataclasses import replace

import numpy as np
from scipy.io import wavfile

from benchmarks.bench import CORES, EARMARK, Row, run, seconds
from benchmarks.usage import command_usage
from earmark import examples, listen, load_audio, load_system
from earmark.audio import RATE

_ROUNDS = 3  # one is short enough for the machine's speed to drift, so the sides take turns


def _ratio(ours, theirs, unit="s"):
    scale, digits = (1000, 0) if unit == "ms" else (1, 1)
    times = f"{ours * scale:.{digits}f} {unit} against {theirs * scale:.{digits}f} {unit}"
    return f"{theirs / ours:.2f}x ({times})"


def _write_wav(path, samples):
    wavfile.write(path, RATE, (samples.clip(-1, 1) * 32767).astype(np.int16))
    return path


def _longer_files(bench):
    """Five recordings joined make one."""
    sounds = [load_audio(path).samples for path in bench.files]
    return [
        _write_wav(bench.scratch / f"joined-{at}.wav", np.concatenate(sounds[at : at + 5]))
        for at in range(0, len(sounds), 5)
    ]


def embed_campplus(bench):
    options = ["--method", "campplus", "--model-file", bench.model_file, "--jobs", str(CORES)]
    options += ["--output", bench.scratch / "e.npz"]
    bench.command_seconds("embed", bench.clip, *options)  # derives the int8 forms, once
    for length, files, target in (("3 s", bench.files, 2.5), ("14 s", _longer_files(bench), 3)):
        shares = [files[core::CORES] for core in range(CORES)]
        theirs = run([bench.peer("sherpa_files", bench.model_file, *each) for each in shares])
        ours, earlier = bench.command_seconds("embed", *files, *options)
        work = f"`earmark embed`, `campplus`, files of {length}, two cores"
        met = theirs / ours >= target
        yield Row(work, f"{target}x sherpa-onnx", _ratio(ours, theirs), met, earlier / ours)


def _beside_sherpa(bench, job, path, threads):
    def one_round():
        sherpa = (bench.peer_seconds("sherpa_warm", bench.model_file, n, path) for n in threads)
        return min(sherpa), *bench.own_seconds(job, bench.model_file, path, one_core=threads == "1")

    return np.median([one_round() for _ in range(_ROUNDS)], axis=0)


def verify_campplus(bench):
    theirs, ours, earlier = _beside_sherpa(bench, "verify", bench.clip, threads="12")
    work, target = "One warm verification of 4 s, `campplus`", "2x sherpa-onnx's embedding alone"
    yield Row(work, target, _ratio(ours, theirs, "ms"), theirs / ours >= 2, earlier / ours)


def enrol_campplus(bench):
    samples = np.concatenate([load_audio(clip).samples for clip in examples.enrolment("john")])
    path = _write_wav(bench.scratch / "enrolment.wav", samples[: 20 * RATE])
    theirs, ours, earlier = _beside_sherpa(bench, "enrol", path, threads="1")
    work, target = "Enrolling 20 s, `campplus`", "1x sherpa-onnx's embedding on a core"
    yield Row(work, target, _ratio(ours, theirs, "ms"), theirs >= ours, earlier / ours)


def files_to_templates(bench):
    audio_s, theirs = bench.audio_s, bench.peer_seconds("resemblyzer_files", *bench.files)
    ours, earlier = bench.own_seconds("templates", "builtin", *bench.files, one_core=True)
    work, met = "Files to embeddings, `builtin`, one core", theirs / ours >= 3
    yield Row(work, "3x Resemblyzer", _ratio(ours, theirs), met, earlier / ours)
    for method, target in (("vq", 500), ("sphericity", 1500)):
        rounds = [
            bench.own_seconds("templates", method, *bench.files, one_core=True)
            for _ in range(_ROUNDS)
        ]
        ours, earlier = audio_s / np.median(rounds, axis=0)
        work = f"Files to templates, `{method}`, one core"
        yield Row(
            work, f"{target:,} times real time", f"{ours:,.0f}", ours >= target, ours / earlier
        )


def whole_process(bench):
    times = []
    for at, release in enumerate(bench.releases):
        options = ["speaker", bench.clip, "--store", bench.scratch / f"cold-{at}.db"]
        run([[*EARMARK, "enroll", *options, "--method", "builtin"]], release)
        times.append(run([[*EARMARK, "verify", *options]], release, repeats=7))
    (ours, earlier), theirs = times, run([bench.peer("resemblyzer_verify", bench.clip)], repeats=3)
    work, target = "`earmark verify` as a process, `builtin`", "0.8 s, 3x a Resemblyzer script"
    met = ours < 0.8 and theirs / ours >= 3
    yield Row(work, target, f"{ours:.2f} s, {theirs / ours:.1f}x", met, earlier / ours)
    ours, earlier = bench.command_seconds("--help", repeats=7)
    yield Row("`earmark --help`", "0.2 s", f"{ours:.2f} s", ours < 0.2, earlier / ours)


def ten_million_trials(bench):
    system, rng = load_system("builtin"), np.random.default_rng(0)
    side = system.probe(listen(bench.clip))
    vectors = rng.standard_normal((2, 10_000, len(side.template["embedding"])), np.float32)
    references, probes = (
        [replace(side, template={"embedding": vector}) for vector in each] for each in vectors
    )
    dense = seconds(system.score, references[:1000], probes)
    sparse = seconds(system.score, references, probes, tuple(rng.integers(10_000, size=(2, 10**7))))
    figures = f"{dense:.1f} s as a matrix, {sparse:.1f} s as a list"
    yield Row("10 million trials, normalised and judged", "10 s", figures, max(dense, sparse) < 10)


def long_recording(bench):
    speech = np.concatenate([load_audio(path).samples for path in bench.files[:200]])

    def usage(minutes):
        path = _write_wav(bench.scratch / "long.wav", np.resize(speech, minutes * 60 * RATE))
        return command_usage("compare", bench.clip, path, "--method", "builtin")

    short, long = usage(6), usage(60)
    figures = f"{long} (six minutes: {short.seconds:.1f} s)"
    met = long.megabytes < 500 and long.seconds < 12 * short.seconds
    yield Row("A one-hour recording, `builtin`", "500 MB, linear time", figures, met)
