"""`verify` and `identify` in a large store: python -m benchmarks.gallery --size 1000000

The enrolled are random embeddings, and the probe is 4 s of an example clip.
"""

import argparse
import json
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.usage import peak_bytes
from earmark import Verifier, examples, listen, load_audio

_CHUNK = 10_000
_REPEATS = 21
_TOP = 5


def measure_gallery(size=1_000_000, method="builtin", model_file=None, folder=None):
    """All figures. The timing runs in a new process, so that the memory is its own."""
    options = {"method": method, "model_file": model_file}
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        small, large = Path(scratch, "small.db"), Path(scratch, "large.db")
        fill(small, 10, options)
        start = time.perf_counter()
        best = fill(large, size, options)
        figures = {"size": size, "fill_s": time.perf_counter() - start}
        figures["store_gb"] = large.stat().st_size / 1e9
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            figures |= fresh.submit(time_calls, small, large, options).result()
            figures |= fresh.submit(time_identify, large, best, options).result()
    return figures


def fill(path, size, options):
    """Enrol `size` names. Returns the probe's best, found by scoring every one of them."""
    chance, llrs = np.random.default_rng(0), []
    with Verifier(path, **options) as voices:
        system = voices.system
        real = system.enrol([listen(examples.enrolment("john")[0])])
        probe = system.probe(listen(_probe()))

        def references():
            for start in range(0, size, _CHUNK):
                shape = min(_CHUNK, size - start), len(real.template["embedding"])
                vectors = chance.standard_normal(shape, np.float32) / shape[1] ** 0.5
                sides = [replace(real, template={**real.template, "embedding": v}) for v in vectors]
                llrs.append(system.score(sides, [probe]).llr[:, 0])
                yield from ((str(number), side) for number, side in enumerate(sides, start))

        voices.enroll_many(references())
    return [str(number) for number in np.argsort(-np.concatenate(llrs))[:_TOP]]


def time_calls(small, large, options):
    probe, speech, figures = _probe(), load_audio(examples.enrolment("ljspeech")[0]), {}
    calls = {
        "verify": lambda voices: voices.verify("7", probe),
        "enroll": lambda voices: voices.enroll("new", speech, replace=True),
        "search": lambda voices: voices.speakers(search="99999", limit=100),
        "overview": lambda voices: voices.overview(),
    }
    with Verifier(small, **options) as few, Verifier(large, **options) as many:
        for name, call in calls.items():
            # In turns, so that a change in the machine's load falls on both alike.
            turns = [[_ms(call, voices) for voices in (few, many)] for _ in range(_REPEATS)]
            few_ms, many_ms = np.median(turns, axis=0).tolist()
            figures |= {f"{name}_ms": many_ms, f"{name}_ratio": many_ms / few_ms}
        many.delete("new")
    return figures


def time_identify(path, best, options):
    probe = _probe()
    with Verifier(path, **options) as voices, Verifier(path, **options) as other:

        def ranked():
            return [each.name for each in voices.identify(probe, top=_TOP).candidates]

        cold_ms = _ms(ranked)
        warm_ms = statistics.median(_ms(ranked) for _ in range(_REPEATS))
        other.enroll("cori", examples.enrolment("cori"))
        after_change_ms, found = _ms(ranked), ranked()[0] == "cori"
        other.delete("cori")
        last = ranked()
    return {
        "identify_cold_s": cold_ms / 1000,
        "identify_ms": warm_ms,
        "identify_after_change_ms": after_change_ms,
        "peak_gb": peak_bytes() / 1e9,
        "exact": last == best,
        "current": found and "cori" not in last,
    }


def _probe():
    return load_audio(examples.probes("cori")[0]).cut(0, 4)


def _ms(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--method", default="builtin")
    parser.add_argument("--model-file")
    parser.add_argument("--folder", help="where the stores go; they take about 8 kB a speaker")
    print(json.dumps(measure_gallery(**vars(parser.parse_args())), indent=1))
