"""`earmark metrics` on ten million trials, as a whole process. The target is 20 s and 2 GB.

Run it with `python -m benchmarks.score_files [TRIALS]`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

_SPEAKERS, _RECORDINGS = 1250, 150_000  # about the size of VoxCeleb1
_TARGET_SHARE = 0.1


def measure(trials: int = 10_000_000) -> dict[str, dict[str, float]]:
    """Seconds, processor seconds and peak megabytes, with labels in the file and in a key."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory starts from its parent's, so the files are made elsewhere.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(_write_files, folder, trials).result()
        return {
            "labels in the file": _run(folder / "labelled.txt"),
            "with a separate key": _run(folder / "scores.txt", "--trials", folder / "key.txt"),
        }


def _write_files(folder: Path, trials: int) -> None:
    """Long names, full-precision scores and a key in another order: the hard case."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    takes = _RECORDINGS // _SPEAKERS
    names = pl.Series(
        f"id{10000 + at // takes}/{at * 7919:011x}/00001.wav" for at in range(_RECORDINGS)
    )
    reference, probe = random.integers(_RECORDINGS, size=(2, trials))
    own = reference // takes * takes + random.integers(takes, size=trials)
    probe = np.where(random.random(trials) < _TARGET_SHARE, own, probe)
    targets = reference // takes == probe // takes
    # A pair that is drawn twice keeps one score.
    pairs = np.unique(reference * _RECORDINGS + probe, return_inverse=True)[1]
    frame = pl.DataFrame(
        {
            "reference": names.gather(reference),
            "probe": names.gather(probe),
            "score": random.normal(size=trials)[pairs] + 4 * targets,
            "label": pl.Series(["nontarget", "target"]).gather(targets.astype(int)),
        }
    )
    files = {
        "labelled.txt": frame,
        "scores.txt": frame.drop("label"),
        "key.txt": frame.drop("score")[random.permutation(trials)],
    }
    for name, table in files.items():
        table.write_csv(folder / name, separator=" ", include_header=False)


def _run(*arguments: str | Path) -> dict[str, float]:
    command = [sys.executable, "-m", "earmark", "metrics", "--json", *arguments]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - start
        figures = json.loads(process.communicate()[0])
    return {
        "trials": figures["targets"] + figures["nontargets"],
        "seconds": seconds,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_mb": usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
    }


def main() -> None:
    for case, figures in measure(*map(int, sys.argv[1:])).items():
        print(
            f"{figures['trials']:,} trials, {case}: {figures['seconds']:.1f} s "
            f"({figures['cpu_seconds']:.1f} s of CPU), {figures['peak_mb']:,.0f} MB"
        )


if __name__ == "__main__":
    main()
