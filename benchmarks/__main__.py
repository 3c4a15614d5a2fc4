"""Print the speed table. `make bench` runs this, and keeps it in benchmarks/results/speed.md."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy loads

import argparse
import re
import tempfile
from pathlib import Path

from benchmarks import speed
from benchmarks.bench import Bench, Row
from benchmarks.embeddings import embeddings
from benchmarks.gallery import measure_gallery
from benchmarks.scaling import scaling
from benchmarks.score_files import score_files
from benchmarks.serving import measure_serving
from earmark import listen


def serving(bench):
    for method, file, requests in (("campplus", bench.model_file, 2000), ("builtin", None, 5000)):
        result = measure_serving(requests, method, file)
        (first, *_, last), ratio = result["memory_mb"], result["ratio"]
        yield Row(
            f"HTTP verification, `{method}`, 8 clients",
            "85% of the library, flat memory",
            f"{ratio:.0%} ({result['http_per_s']:.0f} a second); {first} MB, then {last} MB",
            ratio >= 0.85 and last < 1.1 * first,
        )


def gallery(bench):
    result = measure_gallery(folder=bench.scratch)
    for call in ("verify", "enroll"):
        ratio, work = result[f"{call}_ratio"], f"`{call}` with 1,000,000 enrolled"
        figures = f"{ratio:.2f}x ({result[f'{call}_ms']:.0f} ms)"
        yield Row(work, "1.2x its time with 10", figures, ratio <= 1.2)
    warm_ms, peak_gb, cold_s = (result[n] for n in ("identify_ms", "peak_gb", "identify_cold_s"))
    figures = f"{warm_ms:.0f} ms, {peak_gb:.2f} GB (the first call: {cold_s:.0f} s)"
    met = warm_ms < 100 and peak_gb < 1.5 and result["exact"] and result["current"]
    yield Row("Warm `identify` among 1,000,000", "100 ms, 1.5 GB, exact and current", figures, met)
    for call, work in (("search", "A search by part of a name"), ("overview", "The overview")):
        took_ms = result[f"{call}_ms"]
        yield Row(f"{work}, among 1,000,000", "1 s", f"{took_ms:.0f} ms", took_ms < 1000)


PARTS = {
    part.__name__: part
    for part in (
        speed.embed_campplus,
        speed.verify_campplus,
        speed.enrol_campplus,
        speed.files_to_templates,
        speed.whole_process,
        serving,
        gallery,
        scaling,
        speed.ten_million_trials,
        speed.long_recording,
        score_files,
        embeddings,
    )
}


def processor():
    facts = dict(re.findall(r"^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    vnni = "with" if "vnni" in facts["flags"] else "without"
    return f"{facts['model name']} (family {facts['cpu family']}), {vnni} VNNI"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="a Python with peers.txt")
    parser.add_argument("--earlier", type=Path, required=True, help="an earlier release's src")
    parser.add_argument("--data", type=Path, required=True, help="holds an4/ and formats/")
    parser.add_argument("--model-file", type=Path, required=True, help="CAM++, for both sides")
    parser.add_argument("--only", action="append", choices=PARTS)
    options = parser.parse_args()
    # Version 0.1.0 hears no speech in a few of the briefest.
    every = sorted(options.data.glob("an4/*/*.flac"))
    files = [path for path in every if listen(path).quality.speech_s >= 1.2]
    with tempfile.TemporaryDirectory() as scratch:
        given = options.peers, options.earlier, options.model_file, options.data
        bench = Bench(*given, files, Path(scratch))
        print(f"# Speed\n\nOn {processor()}.\n")
        print("| Work | Target | Measured | Met | Against 0.1.0 |\n|---|---|---|---|---|")
        for name in options.only or PARTS:
            for row in PARTS[name](bench):
                print(row, flush=True)


if __name__ == "__main__":
    main()
