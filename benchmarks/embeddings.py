"""`earmark score` on 600,000 trials over 150,000 embeddings, with a cohort of 6,000.

Each input form is timed as a whole process. The target is 20 s and 2 GB.
Run it with `python -m benchmarks.embeddings [CASE...]`. It needs `kaldiio` and 2 GB of disk.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

_TRIALS, _RECORDINGS, _COHORT, _DIMS = 600_000, 150_000, 6_000, 256
_TAKES, _COHORT_TAKES = 120, 6
_TARGET_S, _TARGET_MB = 20, 2000

CASES = {
    "npz": ["rows.npz"],
    "npz-by-id": ["by-id.npz"],
    "ark": ["binary.ark"],
    "scp": ["binary.scp"],
    "text-ark": ["text.ark"],
    "npy-folder": ["folder"],
    "plda": ["rows.npz", "--backend", "plda", "--cohort-speakers", "cohort.utt2spk"],
}


def measure(cases=tuple(CASES)):
    """Seconds, processor seconds and peak megabytes of each case."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory starts from its parent's, so the files are made elsewhere.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(_write_files, folder, {CASES[case][0] for case in cases}).result()
        for case in cases:
            yield case, _run(folder, CASES[case])


def _write_files(folder, wanted):
    """Every embedding is in some trial, and is named as in VoxCeleb."""
    import kaldiio
    import numpy as np

    random = np.random.default_rng(0)

    def drawn(count, takes):
        centres = random.normal(size=(count // takes, _DIMS)).repeat(takes, axis=0)
        return (1 + centres + random.normal(size=(count, _DIMS))).astype(np.float32)

    names = [
        f"id{10000 + at // _TAKES}/{at // 8:011x}/{at % 8:05}.wav" for at in range(_RECORDINGS)
    ]
    reference, probe = np.arange(_TRIALS) % _RECORDINGS, random.integers(_RECORDINGS, size=_TRIALS)
    probe[::2] = reference[::2] // _TAKES * _TAKES + probe[::2] % _TAKES
    with open(folder / "trials.txt", "w") as file:
        for one, other in zip(reference, probe, strict=True):
            file.write(f"{int(one // _TAKES == other // _TAKES)} {names[one]} {names[other]}\n")
    np.savez(folder / "cohort.npz", embeddings=drawn(_COHORT, _COHORT_TAKES), ids=range(_COHORT))
    labels = (f"{at} s{at // _COHORT_TAKES}\n" for at in range(_COHORT))
    (folder / "cohort.utt2spk").write_text("".join(labels))

    vectors = drawn(_RECORDINGS, _TAKES)
    by_id = dict(zip(names, vectors, strict=True))
    # As from `earmark embed vox1/wav`, whose ids are longer than the list's names.
    np.savez(folder / "rows.npz", embeddings=vectors, paths=[f"vox1/wav/{n}" for n in names])
    kaldiio.save_ark(str(folder / "binary.ark"), by_id, scp=str(folder / "binary.scp"))
    if "by-id.npz" in wanted:
        np.savez(folder / "by-id.npz", **by_id)
    if "text.ark" in wanted:
        kaldiio.save_ark(str(folder / "text.ark"), by_id, text=True)
    if "folder" in wanted:
        for name, vector in by_id.items():
            path = (folder / "folder" / name).with_suffix(".npy")
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, vector)


def _run(folder, arguments):
    files = ["--trials", "trials.txt", "--cohort", "cohort.npz", "--output", "scores.txt"]
    command = [sys.executable, "-m", "earmark", "score", *arguments, *files]
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def main():
    print("| Case | Seconds | Processor seconds | Peak MB | Met |\n|---|---|---|---|---|")
    for case, (seconds, cpu_seconds, megabytes) in measure(sys.argv[1:] or CASES):
        met = "yes" if seconds < _TARGET_S and megabytes < _TARGET_MB else "**no**"
        cells = case, f"{seconds:.1f}", f"{cpu_seconds:.1f}", f"{megabytes:,.0f}", met
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
