"""The service on loopback, and a real Chromium whose microphone plays a file."""

import os
import shutil
import socket
import threading
import wave
from types import SimpleNamespace

import numpy as np
import pytest
import uvicorn

from earmark import Verifier, examples, load_audio
from earmark.presets import OFFLINE_METHOD
from earmark.service import create_app

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
]
RATE = 48_000


@pytest.fixture(scope="module")
def microphone_file(tmp_path_factory):
    return tmp_path_factory.mktemp("microphone") / "sound.wav"


@pytest.fixture
def play(microphone_file):
    """Sets what the microphone hears from the next time that it is opened."""

    def set_sound(clip):
        lead_in = np.zeros(RATE)  # the page fetches a prompt before it starts to record
        samples = np.concatenate([lead_in, load_audio(clip, rate=RATE).samples])
        with wave.open(str(microphone_file), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())

    return set_sound


@pytest.fixture(scope="module")
def browser(microphone_file):
    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("EARMARK_TEST_CHROMIUM") or next(
        filter(None, map(shutil.which, names)), None
    )
    if program is None:
        pytest.skip("needs Chromium: put it on the PATH, or set EARMARK_TEST_CHROMIUM")
    from playwright.sync_api import sync_playwright

    flags = [*FLAGS, f"--use-file-for-fake-audio-capture={microphone_file}%noloop"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=flags) as chromium,
    ):
        yield chromium


@pytest.fixture
def service(tmp_path, monkeypatch):
    """Its prompts are always the digits that the example clips say.

    The rate is lax, so that an accept does not hang on where the browser cut a recording.
    """
    monkeypatch.setattr("earmark.prompts.new_digits", lambda: examples.SPOKEN_DIGITS)
    with (
        Verifier(tmp_path / "voices.db", method=OFFLINE_METHOD, far=0.01) as voices,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        server = uvicorn.Server(uvicorn.Config(create_app(voices), log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield SimpleNamespace(voices=voices, url=f"http://127.0.0.1:{listener.getsockname()[1]}/")
        server.should_exit = True
        thread.join()


@pytest.fixture
def page(browser, service):
    """Fails its test on a script error, a breach of the page's policy, or a request elsewhere."""
    faults, requests = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(service.url)
        yield page
    assert not faults
    assert all(url.startswith(service.url) for url in requests)


@pytest.fixture
def sign_in(page, service):
    def with_scope(scope="admin"):
        page.get_by_label("Key").fill(service.voices.store.keys.add(scope, scope))
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Sign out").wait_for()

    return with_scope
