"""Calls in real time against a real service. The callers share its cores."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from benchmarks.conversations import Speakers, joined
from earmark import Audio, Verifier
from earmark.audio import RATE

_CALL_RATE, _CHUNK_S, _CALL_S, _LONE_CALL_S = 8000, 0.02, 40, 5
_QUICK_S = 4.5  # too brief for a second piece
_RAMP_S = 5  # over which the calls begin
_KEY = "the-benchmark's-own-key"


class Figures(NamedTuple):
    """`behind_s` is the longest that any call waited for the answer to its last audio."""

    calls: int
    latencies_s: list[float]
    behind_s: float
    memory_bytes: list[int]


class _Call(NamedTuple):
    name: str
    chunks: list[bytes]
    deciding: int | None  # the chunk that brings the accept


def live_streams(method, model_file, listed, at_once):
    """Each speaker calls with a later session, and is watched after the accept.

    With one `at_once`, they call briefly and in turn.
    """
    speakers = Speakers(listed)
    with tempfile.TemporaryDirectory() as folder:
        with Verifier(
            store := Path(folder, "v.db"), method=method, model_file=model_file
        ) as voices:
            for name, paths in speakers.enrolment.items():
                voices.enroll(name, paths, trusted=True)
            seconds = _CALL_S if at_once > 1 else _LONE_CALL_S
            calls = [_call(voices, name, paths, seconds) for name, paths in speakers.later.items()]
        command = [sys.executable, "-m", "earmark", "serve", "--port", "0", "--json"]
        settings = {
            "STORE": store,
            "METHOD": method,
            "MODEL_FILE": model_file or "",
            "API_KEY": _KEY,
        }
        variables = os.environ | {f"EARMARK_{name}": str(value) for name, value in settings.items()}
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as server:
            try:
                url = json.loads(server.stdout.readline())["url"]
                return asyncio.run(_run(url, server.pid, calls, at_once))
            finally:
                server.kill()


def _call(voices, name, paths, seconds):
    """Its speech comes round again if it runs out."""
    samples = Audio(np.resize(joined(paths), seconds * RATE), RATE).resampled(_CALL_RATE).samples
    size = round(_CHUNK_S * _CALL_RATE)
    chunks = (samples[: len(samples) // size * size] * 32767).astype("<i2").reshape(-1, size)
    attempt = voices.attempt(name)
    accepts = (at for at, chunk in enumerate(chunks) if attempt.hear(Audio(chunk, _CALL_RATE)))
    return _Call(name, list(map(bytes, chunks)), next(accepts, None))


async def _run(url, pid, calls, at_once):
    memory = []
    async with httpx.AsyncClient(
        base_url=url,
        headers={"Authorization": f"Bearer {_KEY}", "Connection": "close"},
        timeout=60,
        trust_env=False,
    ) as client:
        if at_once == 1:
            results = [await _speak(client, call, 0) for call in calls]
        else:
            # Calls that do not pass at once would lock the names that they share.
            quick = [
                each for each in calls if each.deciding and each.deciding * _CHUNK_S < _QUICK_S
            ]
            calls = list(islice(cycle(quick), at_once))
            starts = np.linspace(0, _RAMP_S, at_once)
            running = asyncio.gather(
                *(_speak(client, *each) for each in zip(calls, starts, strict=True))
            )
            await asyncio.sleep(_CALL_S * 0.75)
            memory.append(_resident_bytes(pid))
            results = await running
    latencies, behind = zip(*results, strict=True)
    return Figures(
        len(calls), [*filter(None, latencies)], max(behind), [*memory, _resident_bytes(pid)]
    )


async def _speak(client, call, delay_s):
    await asyncio.sleep(delay_s)
    opened = (await client.post(f"/v1/speakers/{call.name}/attempts?watch=true")).json()
    url = client.base_url.copy_with(scheme="ws").join(
        f"/v1/attempts/{opened['id']}/stream?raw=pcm:{_CALL_RATE}"
    )
    headers = {"Authorization": f"Bearer {opened['token']}"}
    async with connect(str(url), additional_headers=headers, proxy=None) as socket:
        hearing, start = asyncio.create_task(_accepted_at(socket)), time.monotonic()
        with suppress(ConnectionClosed):
            for at, chunk in enumerate(call.chunks):
                await asyncio.sleep(start + at * _CHUNK_S - time.monotonic())
                await socket.send(chunk)
            await socket.send(json.dumps({"type": "finish"}))
        accepted = await hearing
    behind_s = time.monotonic() - start - len(call.chunks) * _CHUNK_S
    return accepted and call.deciding and accepted - start - call.deciding * _CHUNK_S, behind_s


async def _accepted_at(socket):
    accepted = None
    async for message in socket:  # a stream that is closed for a fault raises here
        if json.loads(message).get("verdict") == "accept":
            accepted = accepted or time.monotonic()
    return accepted


def _resident_bytes(pid):
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0])
