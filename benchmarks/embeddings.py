"""`earmark score` on 600,000 trials over 150,000 embeddings, with a cohort of 6,000."""

import tempfile
from pathlib import Path

import kaldiio
import numpy as np

from benchmarks.bench import Row
from benchmarks.usage import command_usage

_TRIALS, _RECORDINGS, _COHORT, _DIMS = 600_000, 150_000, 6_000, 256
_TAKES, _COHORT_TAKES = 120, 6

_CASES = {
    "an `.npz` of rows": ["rows.npz"],
    "an `.npz` by id": ["by-id.npz"],
    "an `ark`": ["binary.ark"],
    "an `scp`": ["binary.scp"],
    "a text `ark`": ["text.ark"],
    "a folder of `.npy`": ["folder"],
    "PLDA": ["rows.npz", "--backend", "plda", "--cohort-speakers", "cohort.utt2spk"],
}


def embeddings(bench):
    files = ["--trials", "trials.txt", "--cohort", "cohort.npz", "--output", "scores.txt"]
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        _write_files(Path(folder))
        for case, arguments in _CASES.items():
            usage = command_usage("score", *arguments, *files, folder=folder)
            met = usage.seconds < 20 and usage.megabytes < 2000
            yield Row(f"`earmark score`, 600,000 trials, {case}", "20 s, 2 GB", str(usage), met)


def _write_files(folder):
    """Every embedding is in some trial, and is named as in VoxCeleb."""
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
    np.savez(folder / "by-id.npz", **by_id)
    kaldiio.save_ark(str(folder / "text.ark"), by_id, text=True)
    for name, vector in by_id.items():
        path = (folder / "folder" / name).with_suffix(".npy")
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, vector)
