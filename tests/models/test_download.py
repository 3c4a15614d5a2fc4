"""The download, against a hub on loopback."""

import hashlib
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from earmark.errors import HubUnavailableError, ModelError, UsageError
from earmark.models import download
from earmark.models import hub as client
from earmark.models.catalogue import CATALOGUE
from earmark.presets import OFFLINE_METHOD, load_system
from tests.tiny_model import tiny_model

MODEL = tiny_model()
FILE = replace(CATALOGUE["campplus"].hub, size=len(MODEL), sha256=hashlib.sha256(MODEL).hexdigest())
NOW = 1_800_000_000
BODIES = {
    "wrong": MODEL[::-1],
    "cut": MODEL[:999],
    "page": b"\n<!DOCTYPE html><title>Sign in</title>",
    "bare page": b"Sign in to use this network",
}


class Hub(BaseHTTPRequestHandler):
    """Redirects to the file, as the real one does. Then it behaves as the next of `server.faults`
    says, or as `server.manner`."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        if self.path != "/file":
            return self.answer(302, {"Location": self.server.location})
        manner = self.server.faults.pop(0) if self.server.faults else self.server.manner
        if isinstance(manner, int):
            return self.answer(manner, self.server.error_headers)
        if manner == "silent":
            return self.rfile.read(1)
        if manner == "dropped":
            return None
        body = BODIES.get(manner, MODEL)
        headers = {"Content-Type": self.server.content_type}
        if manner != "endless":
            headers["Content-Length"] = len(MODEL if manner == "cut" else body)
        with suppress(ConnectionError):
            self.answer(200, headers)
            self.wfile.write(body)
            while manner == "endless":
                self.wfile.write(MODEL)
        return None

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path))
    return tmp_path


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.manner, server.faults, server.requests = "good", [], []
        server.location, server.error_headers = "/file", {}
        server.content_type = "application/octet-stream"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    """The client's waits, which pass on a clock of their own."""
    pauses = []
    clock = SimpleNamespace(sleep=pauses.append, monotonic=lambda: sum(pauses), time=lambda: NOW)
    monkeypatch.setattr(client, "time", clock)
    return pauses


@pytest.fixture
def hub(cache, pauses, monkeypatch):
    with serving() as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
        monkeypatch.delenv("HF_TOKEN", raising=False)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        entry = replace(CATALOGUE["campplus"], hub=FILE, by_output=False)
        monkeypatch.setitem(CATALOGUE, "campplus", entry)
        # The stand-in's weights are not those that the shipped calibration is for.
        monkeypatch.setattr("earmark.presets.DATA", cache / "no calibrations")
        yield server


def tokens(server):
    return [headers["Authorization"] for _, headers in server.requests]


def test_a_pinned_file_is_fetched_once_and_says_nothing_of_the_user(hub, cache, capsys):
    assert download.fetch(FILE).read_bytes() == MODEL
    assert list(cache.iterdir()) == [download.fetch(FILE)]
    (path, headers), _ = hub.requests
    assert path == f"/{FILE.repository}/resolve/{FILE.revision}/{FILE.name}"
    assert "Authorization" not in headers
    assert ";" not in headers["User-Agent"]
    assert capsys.readouterr() == ("", "")


def test_a_terminal_gets_a_progress_bar(hub, monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    download.fetch(FILE)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("manner", "cause"), [("wrong", "SHA-256"), ("endless", "SHA-256"), ("cut", "download failed")]
)
def test_a_bad_download_leaves_nothing_and_never_falls_back(hub, cache, manner, cause):
    hub.manner = manner
    with pytest.raises(ModelError, match=cause):
        load_system()
    assert not list(cache.iterdir())
    hub.manner = "good"
    assert load_system().name == "campplus"


@pytest.mark.parametrize(
    ("manner", "attempts"),
    [(manner, 0) for manner in ("unreachable", "offline")]
    + [(manner, 1) for manner in (401, 403, 404, 511, "page")]
    + [(manner, 4) for manner in (429, 503, "silent", "dropped")],
)
def test_without_a_hub_only_the_default_falls_back(
    hub, cache, pauses, monkeypatch, caplog, manner, attempts
):
    hub.manner = manner
    with socket.socket() as deaf:
        if manner == "unreachable":
            deaf.bind(("127.0.0.1", 0))
            monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        if manner == "silent":
            monkeypatch.setattr(client, "_READ_TIMEOUT_S", 0.2)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", manner == "offline")
        assert load_system().name == OFFLINE_METHOD
        (line,) = caplog.messages
        assert "--model-file" in line
        with pytest.raises(HubUnavailableError, match="--model-file"):
            load_system("campplus")
    assert len(hub.requests) == 2 * 2 * attempts  # two loads, each redirected
    assert bool(pauses) == (attempts > 1)
    assert not list(cache.iterdir())


@pytest.mark.parametrize("fault", [429, 500, 502, 503, "silent", "dropped", "cut"])
def test_a_passing_fault_does_not_cost_the_default(hub, monkeypatch, fault):
    monkeypatch.setattr(client, "_READ_TIMEOUT_S", 1)
    hub.faults = [fault]
    assert load_system().name == "campplus"
    assert not hub.faults


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("7", [7, 7, 7]),
        (formatdate(NOW + 9, usegmt=True), [9, 9, 9]),
        ("20", [20]),
        ("3600", []),
        ("9" * 400, []),
        (formatdate(NOW - 9, usegmt=True), [1, 2, 4]),
        ("Mon, 01 Jan 99999 00:00:00 GMT", [1, 2, 4]),
        ("soon", [1, 2, 4]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_retry_after_is_honoured_within_a_bounded_total(hub, pauses, header, expected):
    hub.manner, hub.error_headers = 429, {"Retry-After": header}
    with pytest.raises(HubUnavailableError, match="HTTP 429"):
        download.fetch(FILE)
    assert pauses == expected


def test_the_token_goes_to_the_endpoint(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up\n")
    download.fetch(FILE)
    assert tokens(hub) == ["Bearer made-up"] * 2


@pytest.mark.parametrize("other", ["host", "port"])
def test_the_token_goes_nowhere_else(hub, monkeypatch, other):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    with serving() as storage:
        place = {"host": f"localhost:{hub.server_port}", "port": f"127.0.0.1:{storage.server_port}"}
        hub.location = f"http://{place[other]}/file"
        download.fetch(FILE)
    assert tokens(hub) + tokens(storage) == ["Bearer made-up", None]


def test_a_stale_token_does_not_cost_a_public_file(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    hub.faults = [401]
    assert download.fetch(FILE).read_bytes() == MODEL
    assert tokens(hub)[2:] == [None, None]


def test_a_malformed_token_is_not_quoted(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made\nup")
    with pytest.raises(UsageError, match="HF_TOKEN") as refusal:
        download.fetch(FILE)
    assert "made" not in str(refusal.value)


@pytest.mark.parametrize("page", ["page", "bare page"])
def test_a_redirect_to_a_captive_portal_is_no_hub(hub, cache, page):
    with serving() as portal:
        portal.manner, portal.content_type = page, "text/html; charset=utf-8"
        hub.location = f"http://127.0.0.1:{portal.server_port}/file"
        assert load_system().name == OFFLINE_METHOD
    assert not list(cache.iterdir())


def test_endless_redirects_are_no_hub(hub):
    hub.location = "/again"
    with pytest.raises(HubUnavailableError, match="redirects"):
        download.fetch(FILE)


def test_bytes_that_are_labelled_as_a_page_go_by_their_hash(hub):
    hub.content_type, hub.faults = "text/html", ["wrong"]
    with pytest.raises(ModelError, match="SHA-256"):
        load_system()
    assert download.fetch(FILE).read_bytes() == MODEL


def test_a_cache_that_cannot_be_written(hub, cache, monkeypatch):
    (cache / "taken").touch()
    monkeypatch.setenv("EARMARK_CACHE", str(cache / "taken"))
    with pytest.raises(ModelError, match=r"download failed.*taken"):
        download.fetch(FILE)


def test_a_file_damaged_in_the_cache(hub):
    download.fetch(FILE).write_bytes(tiny_model(seed=1))
    with pytest.raises(ModelError, match="damaged since its download"):
        load_system("campplus")
