"""Keys, scopes, lockouts and quotas."""

import re
from dataclasses import replace

import pytest
from fastapi.testclient import TestClient

from earmark import System, Verdict, examples
from earmark.service import create_app

LEAST_SCOPE = {
    "describe_key": "prompt",
    "prompt": "prompt",
    "answer": "prompt",
    "verify": "verify",
    "identify": "verify",
    "open_attempt": "prompt",
    "read_attempt": "prompt",
    "enroll": "enroll",
}
BY_TOKEN = {"read_progress", "hear", "finish"}


def operations(client):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            if path != "/healthz":
                yield method, re.sub("{.*}", "nobody", path), operation["operationId"]


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer", "Basic abc", b"Bearer \xe9"])
def test_no_route_lacks_its_key_check(verifier, header):
    client = TestClient(create_app(verifier, admin_key="right"))
    headers = {"Authorization": header} if header else {}
    answers = [client.request(m, path, headers=headers) for m, path, _ in operations(client)]
    assert len(answers) > 10
    assert {(each.status_code, each.headers["www-authenticate"]) for each in answers} == {
        (401, "Bearer")
    }


@pytest.mark.parametrize("scopes", [["prompt"], ["prompt", "verify"], ["enroll"]])
def test_a_key_opens_its_scope_and_no_more(connect, scopes):
    client = connect(scopes[-1])
    for method, path, name in operations(client):
        status = client.request(method, path).status_code
        if name in BY_TOKEN:
            assert status == 401, name
        else:
            allowed = LEAST_SCOPE.get(name) in scopes or name in ("describe_key", "read_attempt")
            assert (status != 403) == allowed, name


def test_a_revoked_key_stops_at_once(admin, verifier):
    assert admin.get("/v1/key").json() == {"name": "admin-0", "scope": "admin"}
    verifier.store.keys.revoke("admin-0")
    assert admin.get("/v1/key").status_code == 401


def test_lesser_keys_get_no_scores_or_candidates(connect, clips):
    client = connect("verify")
    standing = {"tries_left", "locked_seconds"}
    for url, more in (("/v1/speakers/ana/verify", standing), ("/v1/identify", set())):
        answer = client.post(url, content=clips["john"]).json()
        assert answer.keys() == {"name", "verdict", "reason", "advice", "speech_seconds", *more}
        assert (answer["name"], answer["verdict"]) == ("ana", "accept")
    assert client.post("/v1/identify", content=clips["cori"]).json()["name"] is None


def test_to_lesser_keys_an_unknown_name_behaves_like_a_known_one(connect, clips):
    client = connect("verify")

    def story(name):
        bodies = [b"junk", examples.SILENCE.read_bytes(), *6 * [clips["cori"]]]
        assert client.post(f"/v1/speakers/{name}/prompts").status_code == 200
        answers = [client.post(f"/v1/speakers/{name}/verify", content=body) for body in bodies]
        return [(each.status_code, {**each.json(), "name": None}) for each in answers]

    known = story("ana")
    assert known == story("nobody")
    assert [status for status, _ in known] == [422, *6 * [200], 429]


def test_lesser_keys_cannot_tell_a_near_miss(connect, verifier, clips, monkeypatch):
    client, decide = connect("verify"), System.decide

    def answers():
        for name in ("ana", "nobody"):
            verifier.store.guesses.forgive(name)
        urls = ("/v1/speakers/ana/verify", "/v1/speakers/nobody/verify", "/v1/identify")
        return [client.post(url, content=clips["cori"]).json() for url in urls]

    far_off = answers()
    for verdict, reason in ((Verdict.RETRY, "inconclusive"), (Verdict.REJECT, "mismatch")):
        outcome = {"verdict": verdict, "reason": reason}
        monkeypatch.setattr(
            System, "decide", lambda *a, o=outcome: [replace(each, **o) for each in decide(*a)]
        )
        assert answers() == far_off


def test_an_unknown_name_is_never_accepted(connect, verifier, clips):
    client = connect("verify")
    for _ in ("in ana's own voice", "in an empty store"):
        answer = client.post("/v1/speakers/nobody/verify", content=clips["john"]).json()
        assert answer["verdict"] == "reject"
        verifier.store.voiceprints.delete("ana")


def test_a_lock_holds_for_every_key_and_route_until_an_admin_lifts_it(connect, admin, clips):
    client = connect("verify")
    for _ in range(5):
        assert client.post("/v1/speakers/ana/verify", content=clips["cori"]).status_code == 200
    locked = admin.post("/v1/speakers/ana/verify", content=clips["john"])
    assert (locked.status_code, locked.headers["retry-after"]) == (429, "60")
    assert client.post("/v1/speakers/ana/prompts").status_code == 429
    assert client.post("/v1/identify", content=clips["john"]).json()["name"] is None
    assert admin.post("/v1/speakers/ana/unlock").status_code == 204
    answer = client.post("/v1/speakers/ana/verify", content=clips["john"])
    assert answer.json()["verdict"] == "accept"


def test_identification_is_limited_per_key(connect, clips, clock):
    first, second = (connect("verify", identifications_per_minute=1) for _ in range(2))

    def status(client):
        return client.post("/v1/identify", content=clips["john"]).status_code

    assert [status(first), status(first), status(second)] == [200, 429, 200]
    clock.now += 60
    assert status(first) == 200


def test_prompts_are_rationed_over_all_keys_and_replicas(connect):
    answers = [connect("prompt").post("/v1/speakers/ana/prompts") for _ in range(12)]
    assert [each.status_code for each in answers] == [200] * 10 + [429] * 2
    assert answers[-1].json()["code"] == "too_many_prompts"
    assert int(answers[-1].headers["retry-after"]) > 3000
    assert connect().get("/v1/audit").json()["events"][0]["outcome"] == "too_many_prompts"


def test_metrics_show_no_more_than_a_lesser_key_is_told(connect, verifier, clips):
    client = connect()
    for url in ("/v1/speakers/ana/verify", "/v1/identify"):
        assert client.post(url, content=clips["cori"]).json()["reason"] != "not_accepted"
    for _ in range(4):
        verifier.store.guesses.settle("ana", accepted=False)
    client.post("/v1/identify", content=clips["john"])
    counted = re.findall(
        r'verdicts_total{action="(\w+)",reason="(\w+)".*} (.*)', client.get("/metrics").text
    )
    assert counted == [("verify", "not_accepted", "1.0"), ("identify", "not_accepted", "2.0")]


def test_a_trusted_addition_is_audited_under_its_key(admin, clips):
    url = "/v1/speakers/ana/enrollments"
    refused = admin.post(url, content=clips["cori"])
    assert (refused.status_code, "trusted" in refused.json()["detail"]) == (422, True)
    assert admin.post(url, params={"trusted": True}, content=clips["cori"]).status_code == 200
    event = admin.get("/v1/audit").json()["events"][0]
    assert (event["actor"], event["action"], event["reason"]) == ("admin-0", "enroll", "trusted")
