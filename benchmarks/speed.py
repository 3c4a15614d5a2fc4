"""Earmark beside its peers, and against the clock. Each function gives rows of the speed table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.io import wavfile

from earmark import Verifier, listen, load_audio, load_system
from earmark.audio import RATE

EARMARK = Path(sys.executable).with_name("earmark")
_PEER_JOBS = Path(__file__).with_name("peer_jobs.py")
_CORES = 2


@dataclass(frozen=True)
class Bench:
    """`files` are many short recordings, and `clip` is one of 4 s."""

    peer_python: Path
    model_file: Path
    files: list[Path]
    clip: Path
    scratch: Path

    def peer(self, *arguments):
        return [self.peer_python, _PEER_JOBS, *arguments]

    def peer_seconds(self, *arguments):
        return float(subprocess.check_output(self.peer(*arguments), stderr=subprocess.DEVNULL))

    @property
    def audio_s(self):
        return sum(load_audio(path).seconds for path in self.files)


def seconds(call, *arguments, repeats=1):
    def once():
        start = time.perf_counter()
        call(*arguments)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def run(*commands):
    """All at once. Exit code 3 is a retry, which takes as long as any verdict."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    for process in [subprocess.Popen(command, **quiet) for command in commands]:
        if process.wait() not in (0, 3):
            raise RuntimeError(f"{process.args[:4]} failed")


def in_each_form(bench, measure):
    """Seconds in int8, which is the default, and in float32."""
    for precision in ("int8", "float32"):
        with patch.dict(os.environ, EARMARK_PRECISION=precision):
            load_system("campplus", model_file=bench.model_file)  # derives the int8 form, once
            yield measure()


def embed_campplus(bench):
    options = ["--method", "campplus", "--model-file", bench.model_file, "--jobs", str(_CORES)]
    command = [EARMARK, "embed", *bench.files, *options, "--output", bench.scratch / "e.npz"]
    shares = [bench.files[core::_CORES] for core in range(_CORES)]
    theirs = seconds(run, *(bench.peer("sherpa_files", bench.model_file, *each) for each in shares))
    ours, exact = in_each_form(bench, lambda: seconds(run, command))
    figures = (
        f"{theirs / ours:.2f}x ({ours:.1f} s against {theirs:.1f} s); "
        f"{theirs / exact:.2f}x in float32"
    )
    yield "`earmark embed`, `campplus`, two cores", "2x sherpa-onnx", figures, theirs / ours >= 2


def verify_campplus(bench):
    def verify():
        store = Path(tempfile.mkdtemp(dir=bench.scratch), "voices.db")
        with Verifier(store, method="campplus", model_file=bench.model_file) as voices:
            voices.enroll("speaker", bench.clip)
            return seconds(voices.verify, "speaker", bench.clip, repeats=31)

    def sherpa():
        return min(bench.peer_seconds("sherpa_warm", bench.model_file, n, bench.clip) for n in "12")

    # A round is short enough for the machine's speed to drift, so the sides take turns.
    rounds = [(sherpa(), *in_each_form(bench, verify)) for _ in range(3)]
    theirs, ours, exact = np.median(rounds, axis=0)
    figures = (
        f"{theirs / ours:.2f}x ({ours * 1000:.0f} ms against {theirs * 1000:.0f} ms); "
        f"{theirs / exact:.2f}x in float32"
    )
    work = "One warm verification of 4 s, `campplus`"
    yield work, "1.5x sherpa-onnx's embedding alone", figures, theirs / ours >= 1.5


def files_to_templates(bench):
    audio_s = bench.audio_s

    def speed(method):
        system = load_system(method)
        return audio_s / seconds(lambda: [system.probe(listen(path)) for path in bench.files])

    ours, theirs = speed("builtin"), audio_s / bench.peer_seconds("resemblyzer_files", *bench.files)
    figures = f"{ours / theirs:.2f}x ({ours:.0f} against {theirs:.0f} times real time)"
    yield "Files to embeddings, `builtin`, one core", "2x Resemblyzer", figures, ours / theirs >= 2
    for method, target in (("vq", 500), ("sphericity", 1500)):
        ours = speed(method)
        work = f"Files to templates, `{method}`, one core"
        yield work, f"{target:,} times real time", f"{ours:,.0f}", ours >= target


def whole_process(bench):
    options = ["speaker", bench.clip, "--store", bench.scratch / "cold.db"]
    run([EARMARK, "enroll", *options, "--method", "builtin"])
    ours = seconds(run, [EARMARK, "verify", *options], repeats=7)
    theirs = seconds(run, bench.peer("resemblyzer_verify", bench.clip), repeats=3)
    figures = f"{ours:.2f} s, {theirs / ours:.1f}x"
    met = ours < 0.8 and theirs / ours >= 3
    yield "`earmark verify` as a process, `builtin`", "0.8 s, 3x a Resemblyzer script", figures, met
    ours = seconds(run, [EARMARK, "--help"], repeats=7)
    yield "`earmark --help`", "0.2 s", f"{ours:.2f} s", ours < 0.2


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
    yield "10 million trials, normalised and judged", "10 s", figures, max(dense, sparse) < 10


def long_recording(bench):
    speech = np.concatenate([load_audio(path).samples for path in bench.files[:200]])
    figures = {}
    for minutes in (6, 60):
        path = bench.scratch / "long.wav"
        wavfile.write(path, RATE, np.resize((speech * 32767).astype(np.int16), minutes * 60 * RATE))
        figures[minutes] = _measured("compare", str(bench.clip), str(path), "--method", "builtin")
    (short_s, _), (long_s, megabytes) = figures.values()
    text = f"{megabytes:.0f} MB, {long_s:.1f} s (six minutes: {short_s:.1f} s)"
    yield (
        "A one-hour recording, `builtin`",
        "500 MB, linear time",
        text,
        megabytes < 500 and long_s < 12 * short_s,
    )


def _measured(*arguments):
    """A command's seconds, and its peak memory in MB."""
    script = (
        "import sys, earmark.cli; assert earmark.cli.main(sys.argv[1:]) != 2; "
        "from benchmarks.memory import peak_bytes; print(peak_bytes())"
    )
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", script, *arguments])
    return time.perf_counter() - start, int(output.split()[-1]) / 1e6
