import json
import signal
import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519

from earmark import Verifier
from earmark.cli import main
from earmark.presets import OFFLINE_METHOD
from tests.service.processes import serving


@pytest.fixture
def run(sqlite, capsys):
    def run(*arguments, code=0):
        assert main([*arguments, "--store", sqlite, "--json"]) == code
        return json.loads(capsys.readouterr().out)

    return run


def write_certificate(path):
    key, now = ed25519.Ed25519PrivateKey.generate(), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = builder.add_extension(loopback, critical=False).sign(key, None)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(certificate.public_bytes(pem) + private)


def test_the_first_start_shows_an_admin_key_once_and_tls_works(sqlite, tmp_path):
    with serving(sqlite, key="") as client:
        assert client.started["url"].startswith("http://127.0.0.1:")
        assert client.get("/v1/key").json()["scope"] == "admin"
        assert "a%2F" in client.get("/v1/speakers/a%252F").json()["detail"]  # decoded just once
        key, headers = client.started["admin_key"], client.headers
        client.process.send_signal(signal.SIGINT)
        assert client.process.wait(60) == 0
    assert key.encode() not in Path(sqlite).read_bytes()

    write_certificate(pem := tmp_path / "tls.pem")
    trust = ssl.create_default_context(cafile=pem)
    with serving(sqlite, "--tls-cert", str(pem), key="", verify=trust) as client:
        assert client.started["url"].startswith("https://")
        assert client.started["admin_key"] is None
        assert client.get("/v1/key", headers=headers).status_code == 200


def test_a_failed_start_does_not_spend_the_first_key(run):
    serve = ("serve", "--method", OFFLINE_METHOD)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error = run(*serve, "--port", str(taken.getsockname()[1]), code=2)["error"]
    assert "cannot listen" in error
    assert "PEM" in run(*serve, "--tls-cert", __file__, code=2)["error"]
    assert run("keys")["keys"] == []


def test_keys_are_added_listed_and_revoked(run, verifier):
    key = run("keys", "add", "door", "--scope", "prompt")["key"]
    assert verifier.store.keys.find(key).scope == "prompt"
    assert key not in json.dumps(run("keys", "list"))
    run("keys", "revoke", "door")
    assert verifier.store.keys.find(key) is None
    assert "choose another" in run("keys", "add", "door", code=2)["error"]
    assert "scope" in run("keys", "add", "x", "--scope", "root", code=2)["error"]
    assert [each["action"] for each in run("audit")["events"]] == ["revoke_key", "add_key"]


def test_unlock(run, verifier):
    for _ in range(5):
        verifier.store.guesses.settle("ana", accepted=False)
    assert run("unlock", "ana")["unlocked"]
    assert not verifier.store.guesses.locked_for("ana")


def test_old_events_can_be_erased(run, verifier, clock):
    verifier.store.audit.record("test", "recent")
    clock.now -= 3 * 86400
    verifier.store.audit.record("test", "old")
    events = run("audit", "--keep-days", "2")["events"]
    assert [each["action"] for each in events] == ["erase_audit", "recent"]


def test_the_key_is_rotated(run, verifier, sqlite, sounds, monkeypatch):
    monkeypatch.setenv("EARMARK_KEY", "old")
    assert "EARMARK_NEW_KEY" in run("rotate-key", code=2)["error"]
    monkeypatch.setenv("EARMARK_NEW_KEY", "new")
    assert run("rotate-key") == {"voiceprints": 1, "encrypted": True}
    assert "wrong key" in run("keys", code=2)["error"]
    with Verifier(sqlite, key="new") as rotated:
        assert rotated.verify("ana", sounds["john"])
