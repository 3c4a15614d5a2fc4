"""The download, against a hub on loopback."""

import hashlib
import socket
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from earmark.errors import HubUnavailableError, ModelError
from earmark.models import download
from earmark.models.catalogue import CATALOGUE
from earmark.presets import OFFLINE_METHOD, load_system
from tests.tiny_model import tiny_model

MODEL = tiny_model()
FILE = replace(CATALOGUE["campplus"].hub, size=len(MODEL), sha256=hashlib.sha256(MODEL).hexdigest())


class Hub(BaseHTTPRequestHandler):
    """Redirects to the file, as the real one does, and then behaves as `server.manner` says."""

    def do_GET(self):
        manner = self.server.manner
        self.server.requests.append((self.path, self.headers))
        if self.path != "/file":
            self.send_response(302)
            self.send_header("Location", "/file")
            self.end_headers()
        elif isinstance(manner, int):
            self.send_error(manner)
        elif manner == "silent":
            self.rfile.read(1)
        else:
            self.send_response(200)
            if manner != "endless":
                self.send_header("Content-Length", str(len(MODEL)))
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write({"wrong": MODEL[::-1], "cut": MODEL[:999]}.get(manner, MODEL))
                while manner == "endless":
                    self.wfile.write(MODEL)

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path))
    return tmp_path


@pytest.fixture
def hub(cache, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.manner, server.requests = "good", []
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setitem(CATALOGUE, "campplus", replace(CATALOGUE["campplus"], hub=FILE))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_pinned_file_is_fetched_once_and_says_nothing_of_the_user(
    hub, cache, monkeypatch, capsys
):
    monkeypatch.setenv("HF_TOKEN", "not-a-token")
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


@pytest.mark.parametrize("manner", [401, 403, 404, 429, 503, "silent", "unreachable", "offline"])
def test_without_a_hub_only_the_default_falls_back(hub, monkeypatch, caplog, manner):
    hub.manner = manner
    with socket.socket() as deaf:
        if manner == "unreachable":
            deaf.bind(("127.0.0.1", 0))
            monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        if manner == "silent":
            monkeypatch.setattr(download, "_TIMEOUT_S", 0.2)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", manner == "offline")
        assert load_system().name == OFFLINE_METHOD
        (line,) = caplog.messages
        assert "--model-file" in line
        with pytest.raises(HubUnavailableError, match="--model-file"):
            load_system("campplus")
    assert len(hub.requests) <= (0 if manner == "offline" else 4)


def test_a_cache_that_cannot_be_written(hub, cache, monkeypatch):
    (cache / "taken").touch()
    monkeypatch.setenv("EARMARK_CACHE", str(cache / "taken"))
    with pytest.raises(ModelError, match=r"download failed.*taken"):
        download.fetch(FILE)


def test_a_file_damaged_in_the_cache(hub):
    download.fetch(FILE).write_bytes(tiny_model(seed=1))
    with pytest.raises(ModelError, match="damaged since its download"):
        load_system("campplus")
