"""The service on loopback, and a real Chromium whose microphone plays a file."""

import os
import shutil
import socket
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from earmark import Verifier, examples, load_audio
from earmark.presets import OFFLINE_METHOD
from earmark.service import create_app
from earmark.store.guesses import FAILURES_PER_LOCK
from examples.login.__main__ import serving, url_of
from tests.page.steps import until, write_wav

DISABLED_FEATURES = [
    # Each of these starts a process for every new context, which slows a short test by a third.
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    # The flag replaces Playwright's own list, of which these keep the browser quiet and steady.
    "AimEnabled",
    "DestroyProfileOnBrowserClose",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
]
FLAGS = [
    f"--disable-features={','.join(DISABLED_FEATURES)}",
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
    """Sets what the microphone hears from the next time that it is opened.

    `pause` is when to break off, and for how long, in seconds.
    """

    def set_sound(clip, pause=(0, 0)):
        lead_in = np.zeros(RATE)  # the page opens an attempt before it starts to record
        before, after = np.split(load_audio(clip, rate=RATE).samples, [int(pause[0] * RATE)])
        samples = np.concatenate([lead_in, before, np.zeros(int(pause[1] * RATE)), after])
        write_wav(microphone_file, samples, RATE)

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


class Host:
    """An application's server, on the one origin that the service allows. Tests set its `app`."""

    app = None

    def __init__(self, listener):
        self.origin = url_of(listener)

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            await self.app(scope, receive, send)


@pytest.fixture(scope="module")
def host():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        application = Host(listener)
        with serving(application, listener):
            yield application


@pytest.fixture(scope="module")
def server(tmp_path_factory, host):
    """Tests share it, since it is slow to start and to stop. `service` gives each a new store."""
    with (
        Verifier(tmp_path_factory.mktemp("server") / "unused.db", method=OFFLINE_METHOD) as unused,
        socket.create_server(("127.0.0.1", 0)) as listener,
        serving(app := create_app(unused, origins=[host.origin]), listener),
    ):
        yield SimpleNamespace(app=app, url=f"{url_of(listener)}/")


@pytest.fixture
def service(tmp_path, monkeypatch, server):
    """Its prompts are always the digits that the example clips say.

    The rate is lax, so that an accept does not hang on where the browser cut a recording.
    """
    monkeypatch.setattr("earmark.prompts.new_digits", lambda: examples.SPOKEN_DIGITS)
    with Verifier(tmp_path / "voices.db", method=OFFLINE_METHOD, far=0.01) as voices:
        server.app.state.gatekeeper = create_app(voices).state.gatekeeper
        yield SimpleNamespace(voices=voices, url=server.url)


@pytest.fixture(scope="session")
def voiceprints(tmp_path_factory):
    with Verifier(tmp_path_factory.mktemp("made") / "voices.db", method=OFFLINE_METHOD) as voices:
        for voice in ("cori", "john"):
            voices.enroll(voice, examples.enrolment(voice))
        return {voice: voices.store.voiceprints.get(voice) for voice in ("cori", "john")}


@pytest.fixture
def enrol(service, voiceprints):
    """Gives a voice's ready-made voiceprint to each of the names, or else to the voice's own."""

    def copy(voice, *names, **terms):
        made = voiceprints[voice]
        speakers = (replace(made.speaker, name=name, **terms) for name in names or [voice])
        service.voices.store.voiceprints.put_all(replace(made, speaker=each) for each in speakers)

    return copy


@pytest.fixture
def fail(service):
    """Counts failed tries against a name, by default enough to lock it."""

    def count(name, times=FAILURES_PER_LOCK):
        for _ in range(times):
            service.voices.store.guesses.settle(name, accepted=False)

    return count


@pytest.fixture
def site(service):
    """The address at which `page` starts."""
    return service.url


@pytest.fixture
def page(browser, service, site):
    """Fails its test on a script error, a breach of the page's policy, or a request elsewhere."""
    faults, requests = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(site)
        yield page
    assert not faults
    assert all(url.removeprefix("blob:").startswith((service.url, site)) for url in requests)


@pytest.fixture
def sign_in(page, service):
    def with_scope(scope="admin"):
        page.get_by_label("Key", exact=True).fill(service.voices.store.keys.add(scope, scope))
        page.keyboard.press("Enter")
        until(page, "() => !document.getElementById('sign-out').hidden")

    return with_scope
