"""Real `earmark serve` processes on loopback."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import httpx

from earmark.presets import OFFLINE_METHOD

KEY = "the-tests-own-key"


@contextmanager
def serving(store, *options, key=KEY, verify=True):
    """Yields a client that holds an admin key. Its `process` is the service."""
    command = [sys.executable, "-m", "earmark", "serve", "--port", "0", "--json", *options]
    settings = {"EARMARK_STORE": store, "EARMARK_METHOD": OFFLINE_METHOD, "EARMARK_API_KEY": key}
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE) as process:
        try:
            started = json.loads(process.stdout.readline())
            headers = {"Authorization": f"Bearer {key or started['admin_key']}"}
            with httpx.Client(
                base_url=started["url"], headers=headers, timeout=60, trust_env=False, verify=verify
            ) as client:
                client.process, client.started = process, started
                yield client
        finally:
            process.kill()
