"""What an operator's page asks of the API, and what the API's reference says."""

import pytest
from fastapi.testclient import TestClient

from earmark import Audio, examples, load_audio
from earmark.errors import UnusableSpeechError
from tests.service.attempting import Opened
from tests.store.fixtures import voiceprint


def fail(verifier, name, times):
    for _ in range(times):
        verifier.store.guesses.settle(name, accepted=False)


def trail(admin):
    events = admin.get("/v1/audit").json()["events"]
    return [(each["action"], each["outcome"], each["reason"]) for each in reversed(events)]


def test_a_search_pages_with_its_total(admin, verifier):
    verifier.store.voiceprints.put_all(map(voiceprint, ["Anaïs", "Joana", "bo"]))
    first = admin.get("/v1/speakers", params={"search": "ANA", "limit": 2}).json()
    rest = admin.get("/v1/speakers", params={"search": "ANA", "after": first["next"]}).json()
    pages = [([each["name"] for each in page["speakers"]], page["total"]) for page in (first, rest)]
    assert pages == [(["ana", "Anaïs"], 3), (["Joana"], 3)]


def test_failures_count_down_to_a_lock_which_is_an_event_and_is_listed(connect, verifier, clips):
    door, admin = connect("verify"), connect()
    fail(verifier, "ana", 3)
    fourth, fifth = (
        door.post("/v1/speakers/ana/verify", content=clips["cori"]).json() for _ in range(2)
    )
    assert (fourth["tries_left"], fourth["locked_seconds"]) == (1, 0)
    assert (fifth["tries_left"], fifth["locked_seconds"]) == (0, 60)
    assert ("again" in fourth["advice"], "again" in fifth["advice"]) == (True, False)
    assert [event for event in trail(admin) if event[0] == "lock"] == [("lock", "done", "60 s")]
    (listed,) = admin.get("/v1/speakers?locked=true").json()["speakers"]
    assert listed["locked_seconds"] == admin.get("/v1/speakers/ana").json()["locked_seconds"] == 60


def test_a_failed_attempt_tells_of_the_lock_that_it_began(admin, verifier, clips):
    fail(verifier, "ana", 4)
    attempt = Opened(admin)
    assert attempt.say(clips["cori"])["tries_left"] is None
    for ended in (attempt.finish(), attempt.result()):
        assert (ended["tries_left"], ended["locked_seconds"]) == (0, 60)
        assert "locked" in ended["advice"]
    assert trail(admin).count(("lock", "done", "60 s")) == 1


def test_the_count_of_failures_cannot_be_watched_for_free(connect, verifier, clips):
    door = connect("verify")
    empty, failed = Opened(door), Opened(door)
    failed.say(clips["cori"])
    assert (empty.finish()["tries_left"], failed.finish()["tries_left"]) == (None, 4)
    assert door.post("/v1/speakers/ana/verify", content=clips["john"]).json()["verdict"] == "accept"
    silent = door.post("/v1/speakers/ana/verify", content=examples.SILENCE.read_bytes()).json()
    assert (silent["tries_left"], failed.result()["tries_left"]) == (None, 4)


def test_an_unlock_says_whether_there_was_a_lock(admin, verifier):
    fail(verifier, "ana", 5)
    assert admin.post("/v1/speakers/ana/unlock").status_code == 204
    fail(verifier, "ana", 2)
    for name in ("ana", "deleted"):
        assert admin.post(f"/v1/speakers/{name}/unlock").json() == {"name": name, "unlocked": False}
    assert [outcome for _, outcome, _ in trail(admin)] == ["done", "not_locked", "not_locked"]
    assert verifier.store.guesses.standing("ana").failures == 0


def test_only_an_admin_learns_that_a_search_met_a_lock(connect, verifier, clips):
    fail(verifier, "ana", 5)
    told = connect().post("/v1/identify", content=clips["john"]).json()
    fields = [told[field] for field in ("verdict", "reason", "name", "likeliest")]
    assert fields == ["reject", "locked", None, "ana"]
    door = connect("verify")
    locked, stranger = (
        door.post("/v1/identify", content=clips[voice]).json() | {"speech_seconds": 0}
        for voice in ("john", "cori")
    )
    assert locked == stranger


def test_keys_are_made_listed_and_revoked(admin):
    made = admin.post("/v1/keys", params={"name": "door/1", "scope": "prompt"}).json()
    door = TestClient(admin.app, headers={"Authorization": f"Bearer {made['key']}"})
    assert door.get("/v1/key").json() == {"name": "door/1", "scope": "prompt"}
    assert admin.delete("/v1/keys/door%2F1").status_code == 204
    assert door.get("/v1/key").status_code == 401
    listing = admin.get("/v1/keys")
    revoked = {key["name"]: bool(key["revoked"]) for key in listing.json()["keys"]}
    assert revoked == {"admin-0": False, "door/1": True}
    assert made["key"] not in listing.text
    for taken in ("door/1", "EARMARK_API_KEY", "command line", "library"):
        assert admin.post("/v1/keys", params={"name": taken}).status_code == 422


def test_the_overview_counts_verdicts_and_warns_of_the_weaker_model(admin, clips):
    for body in (clips["john"], examples.SILENCE.read_bytes()):
        admin.post("/v1/speakers/ana/verify", content=body)
    overview = admin.get("/v1/overview?step=hour").json()
    counts = [(each["verdict"], each["reason"], each["count"]) for each in overview["verdicts"]]
    assert counts == [("accept", "match", 1), ("retry", "no_speech", 1)]
    assert (overview["speakers"], overview["methods"]) == (1, {"builtin": 1})
    assert "shipped" in overview["thresholds"]["builtin"]["summary"]
    assert "campplus, restart with no --method" in overview["notice"]


def test_the_advice_on_a_short_enrolment_works_when_followed(verifier):
    speech = load_audio(examples.enrolment("cori")[0])
    with pytest.raises(UnusableSpeechError, match=r"only 1\.\d s .* again, for at least 3 s"):
        verifier.enroll("cori", Audio(speech.samples[:32_000], speech.rate))
    assert verifier.enroll("cori", Audio(speech.samples[:64_000], speech.rate)).speech_seconds < 4


@pytest.mark.parametrize("spare", [(None, ""), (None, "string"), ("", b"")])
def test_a_form_may_have_a_spare_empty_row(admin, clips, spare):
    rows = [("audio", ("a.opus", clips["john"])), ("audio", spare)]
    assert admin.post("/v1/speakers/ana/verify", files=rows).json()["verdict"] == "accept"
    assert admin.post("/v1/speakers/ana/verify", files=rows[1:]).status_code == 422


def test_the_reference_gives_each_routes_scope_audio_and_verdicts(admin):
    admin.get("/openapi.json")
    reference = admin.get("/openapi.json")
    routes = reference.json()["paths"].values()
    said = {each["operationId"]: each["description"] for route in routes for each in route.values()}
    assert all(text.count("needs") >= 1 for text in said.values())
    assert said["verify"].count("`verify` or `admin`") == 1
    assert all(part in said["verify"] for part in ("MP3", "300 s", "Every verdict is a 200"))
    assert ("token" in said["hear"], "200" in said["delete"]) == (True, False)
    assert "percent" not in reference.text
