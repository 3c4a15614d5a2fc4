"""Verification over HTTP beside the library's: python -m benchmarks.serving --requests 10000

Both verify 4 s of WAV with one thread for each core. The clients share the service's cores.
"""

import argparse
import io
import json
import secrets
import subprocess
import sys
import tempfile
import threading
import time
import wave
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from loky import cpu_count
from prometheus_client.parser import text_string_to_metric_families
from threadpoolctl import threadpool_limits

from earmark import Verifier, examples, load_audio

CLIENTS = 8
_ROUNDS = 10
_LIBRARY_CALLS_PER_ROUND = 100


def measure_serving(requests=10_000, method="builtin", model_file=None, store=None):
    """In rounds that take turns, so that a change in the machine's load falls on both alike."""
    body, count = _probe_wav(), requests // _ROUNDS
    library_count = min(count, _LIBRARY_CALLS_PER_ROUND)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        store = store or str(Path(scratch, "voices.db"))
        with (
            Verifier(store, method=method, model_file=model_file) as voices,
            _start(store, method, model_file) as service,
        ):
            try:
                voices.enroll("cori", [examples.probes("cori")[0], body], replace=True)
                key = voices.store.keys.add(f"benchmark {secrets.token_hex(4)}", "verify")
                client = _Client(json.loads(service.stdout.readline())["url"], key)
                rounds = [
                    (
                        _seconds(lambda: voices.verify("cori", body), library_count, cpu_count()),
                        _seconds(lambda: client.verify(body), count, CLIENTS),
                        client.resident_mb(),
                    )
                    for _ in range(1 + _ROUNDS)
                ]
            finally:
                service.terminate()
    library_s, http_s, memory = zip(*rounds[1:], strict=True)  # the first round warms up
    library, http = _ROUNDS * library_count / sum(library_s), _ROUNDS * count / sum(http_s)
    return {
        "requests": _ROUNDS * count,
        "library_per_s": library,
        "http_per_s": http,
        "ratio": http / library,
        "memory_mb": [round(each) for each in memory],
    }


class _Client:
    """A kept connection for each thread."""

    def __init__(self, url, key):
        self._place, self._local = urlsplit(url).netloc, threading.local()
        self._headers = {"Authorization": f"Bearer {key}"}

    def verify(self, body):
        if not hasattr(self._local, "connection"):
            self._local.connection = HTTPConnection(self._place)
        self._local.connection.request("POST", "/v1/speakers/cori/verify", body, self._headers)
        return json.load(self._local.connection.getresponse()).get("verdict") == "accept"

    def resident_mb(self):
        connection = HTTPConnection(self._place)
        connection.request("GET", "/metrics")
        families = text_string_to_metric_families(connection.getresponse().read().decode())
        resident = next(each for each in families if each.name == "process_resident_memory_bytes")
        return resident.samples[0].value / 1e6


def _start(store, method, model_file):
    command = [sys.executable, "-m", "earmark", "serve", "--port", "0", "--json"]
    command += ["--store", store, "--method", method]
    command += ["--model-file", model_file] if model_file else []
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def _seconds(verify, count, threads):
    start = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        if not all(pool.map(lambda _: verify(), range(count))):
            raise RuntimeError("a verification was not accepted, so the timing would mean nothing")
    return time.perf_counter() - start


def _probe_wav():
    audio = load_audio(examples.probes("cori")[0]).cut(0, 4)
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, audio.rate, 0, "NONE", ""))
        sound.writeframes((audio.samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return file.getvalue()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--method", default="builtin")
    parser.add_argument("--model-file")
    parser.add_argument("--store", help="a scratch PostgreSQL's URL; by default, a new SQLite file")
    print(json.dumps(measure_serving(**vars(parser.parse_args())), indent=1))
