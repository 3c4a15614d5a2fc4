"""`earmark metrics` on ten million trials, as a whole process."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.bench import Row
from benchmarks.usage import command_usage

_SPEAKERS, _RECORDINGS = 1250, 150_000  # about the size of VoxCeleb1
_TARGET_SHARE = 0.1
_CASES = {
    "labels in the file": ["labelled.txt"],
    "with a separate key": ["scores.txt", "--trials", "key.txt"],
}


def score_files(bench):
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        _write_files(Path(folder), 10_000_000)
        for case, arguments in _CASES.items():
            usage = command_usage("metrics", *arguments, folder=folder)
            met = usage.seconds < 20 and usage.megabytes < 2000
            yield Row(
                f"`earmark metrics`, 10 million trials, {case}", "20 s, 2 GB", str(usage), met
            )


def _write_files(folder, trials):
    """Long names, full-precision scores and a key in another order: the hard case."""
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
