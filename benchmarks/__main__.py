"""Print the speed table: python -m benchmarks --peers PYTHON --data FOLDER --model-file FILE."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy loads

import argparse
import tempfile
from pathlib import Path

from benchmarks import speed
from benchmarks.gallery import measure_gallery
from benchmarks.score_files import measure as measure_score_files
from benchmarks.serving import measure_serving
from earmark import listen


def serving(bench):
    result = measure_serving()
    first, *_, last = result["memory_mb"]
    figures = (
        f"{result['ratio']:.0%} ({result['http_per_s']:.0f} a second); {first} MB, then {last} MB"
    )
    met = result["ratio"] >= 0.8 and last < 1.1 * first
    yield (
        "HTTP verification, 8 clients, 10,000 requests",
        "80% of the library, flat memory",
        figures,
        met,
    )


def gallery(bench):
    result = measure_gallery(folder=bench.scratch)
    ratio, warm_ms, peak_gb = result["verify_ratio"], result["identify_ms"], result["peak_gb"]
    figures = f"{ratio:.2f}x ({result['verify_ms']:.0f} ms)"
    yield "`verify` with 1,000,000 enrolled", "1.2x its time with 10", figures, ratio <= 1.2
    figures = (
        f"{warm_ms:.0f} ms, {peak_gb:.2f} GB (the first call: {result['identify_cold_s']:.0f} s)"
    )
    met = warm_ms < 100 and peak_gb < 1.5 and result["exact"] and result["current"]
    yield "Warm `identify` among 1,000,000", "100 ms, 1.5 GB, exact and current", figures, met


def score_files(bench):
    for case, result in measure_score_files().items():
        seconds, megabytes = result["seconds"], result["peak_mb"]
        figures, met = f"{seconds:.1f} s, {megabytes:,.0f} MB", seconds < 20 and megabytes < 2000
        yield f"`earmark metrics`, 10 million trials, {case}", "20 s, 2 GB", figures, met


PARTS = {
    part.__name__: part
    for part in (
        speed.embed_campplus,
        speed.verify_campplus,
        speed.files_to_templates,
        speed.whole_process,
        serving,
        gallery,
        speed.ten_million_trials,
        speed.long_recording,
        score_files,
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peers", type=Path, required=True, help="a Python with peers.txt installed"
    )
    parser.add_argument("--data", type=Path, required=True, help="holds an4/ and formats/")
    parser.add_argument("--model-file", type=Path, required=True, help="CAM++, for both sides")
    parser.add_argument("--only", action="append", choices=PARTS)
    options = parser.parse_args()
    files, clip = (
        sorted(options.data.glob("an4/*/*.flac")),
        options.data / "formats" / "original.wav",
    )
    files = [path for path in files if listen(path).quality.speech_s]
    with tempfile.TemporaryDirectory() as scratch:
        bench = speed.Bench(options.peers, options.model_file, files, clip, Path(scratch))
        print("| Work | Target | Measured | Met |\n|---|---|---|---|")
        for name in options.only or PARTS:
            for *cells, met in PARTS[name](bench):
                print(f"| {' | '.join(cells)} | {'yes' if met else '**no**'} |", flush=True)


if __name__ == "__main__":
    main()
