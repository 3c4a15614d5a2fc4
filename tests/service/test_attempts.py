"""Attempts over HTTP, in each database."""

from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from earmark import Verifier, examples
from earmark.errors import AttemptBusyError, UsageError
from earmark.presets import OFFLINE_METHOD
from earmark.service import create_app
from earmark.store.schema import attempts
from tests.service.attempting import Opened, pcm

RAW = "pcm:16000"


@pytest.fixture
def verifier(location, clock):
    """Ana has John's voice."""
    with Verifier(location, method=OFFLINE_METHOD, key="key") as verifier:
        verifier.store.database.clock = clock
        verifier.enroll("ana", examples.enrolment("john"))
        yield verifier


def test_the_token_speaks_and_the_key_reads_the_result(connect, admin, clips):
    attempt = Opened(connect("verify"))
    assert attempt.say(examples.SILENCE.read_bytes())["reason"] == "no_speech"
    assert attempt.post(b"not audio").status_code == 422
    assert attempt.say(clips["john"])["verdict"] == "accept"
    result = attempt.result()
    assert (result["name"], result["purpose"], result["verdict"]) == ("ana", "verify", "accept")
    assert ("llr" in result, "llr" in attempt.result(admin)) == (False, True)
    assert attempt.result(connect("verify"))["code"] == "unknown_attempt"
    assert [each["outcome"] for each in admin.get("/v1/audit").json()["events"]] == [
        "accept",
        "opened",
    ]


def test_a_reused_foreign_expired_or_revoked_token_is_refused(connect, verifier, clock, clips):
    door = connect("verify")
    used, other, late = Opened(door), Opened(door), Opened(door)
    assert used.say(clips["john"])["verdict"] == "accept"
    assert used.post(clips["john"]).status_code == 409
    for path, method in (
        (f"{other.path}/audio", door.post),
        (used.path, door.get),
        ("/v1/key", door.get),
    ):
        assert method(path, headers=used.headers).status_code == 401
    clock.now += 301
    assert late.post(clips["john"]).status_code == 401
    assert (late.result()["verdict"], late.result()["reason"]) == ("reject", "expired")
    fresh = Opened(door)
    verifier.store.keys.revoke("verify-0")
    assert fresh.post(clips["john"]).status_code == 401


def test_a_token_cannot_tell_a_mismatch_from_an_unknown_name(connect, admin):
    door, told = connect("verify"), []
    for name in ("ana", "nobody"):
        attempt = Opened(door, name)
        steps = [attempt.say(pcm("cori", at, at + 4), raw=RAW) for at in (0, 4, 8)]
        told.append([*steps, attempt.finish()])
    assert told[0] == told[1]
    assert [each["reason"] for each in told[0]] == ["keep_speaking"] * 3 + ["not_accepted"]
    assert attempt.result(admin)["reason"] == "unknown_speaker"
    assert Opened(door, "nobody").say(pcm("john"), raw=RAW)["verdict"] == "retry"


def test_an_attempt_counts_once_abandoned_or_not(connect, verifier, clips):
    door, guesses = connect("verify"), verifier.store.guesses
    first, unheard = Opened(door), Opened(door)
    for at in (0, 4):
        first.say(pcm("cori", at, at + 4), raw=RAW)
    assert guesses.standing("ana").failures == 1
    for _ in range(3):
        Opened(door).say(pcm("cori", 0, 4), raw=RAW)
    fifth = Opened(door, far=0.0001)
    assert fifth.say(pcm("john", 0, 1.5), raw=RAW)["verdict"] == "retry"
    assert [each.post(clips["john"]).status_code for each in (first, unheard)] == [429, 429]
    assert door.post("/v1/speakers/ana/attempts").status_code == 429
    assert fifth.say(examples.enrolment("john")[0].read_bytes())["verdict"] == "accept"
    assert guesses.standing("ana").failures == 0


def test_a_lock_that_comes_during_scoring_withholds_the_verdict(
    admin, verifier, clips, monkeypatch
):
    attempt, hear = Opened(admin), verifier.hearing.hear

    def locking(*step):
        for _ in range(5):
            verifier.store.guesses.settle("ana", accepted=False)
        return hear(*step)

    monkeypatch.setattr(verifier.hearing, "hear", locking)
    assert attempt.post(clips["john"]).status_code == 429
    assert attempt.result()["verdict"] == "retry"


def test_a_prompt_key_always_gets_fresh_digits_three_times(connect, admin, verifier, clips):
    attempt = Opened(connect("prompt"), prompt=False)
    steps = [attempt.say(clips["john"]) for _ in range(3)]
    assert [(each["verdict"], each["reason"]) for each in steps] == [
        ("retry", "wrong_digits")
    ] * 2 + [("reject", "wrong_digits")]
    assert len({attempt.fields["digits"], *(each["digits"] for each in steps)}) == 4
    assert verifier.store.guesses.standing("ana").failures == 1
    assert admin.post(f"{attempt.path}/learn").json()["code"] == "not_learnable"


def test_only_an_admin_can_loosen_the_rate(connect, admin, clips):
    door = connect("verify")
    for path in ("speakers/ana/attempts", "speakers/ana/verify", "identify"):
        asks = (door, 0.01), (door, 0.0005), (admin, 0.01), (admin, 1e-9)
        statuses = [
            who.post(f"/v1/{path}?far={far}", content=clips["john"]).status_code
            for who, far in asks
        ]
        assert statuses == [403, 200, 200, 422]
    brief = examples.digits("john").read_bytes()
    verdicts = [
        admin.post(f"/v1/speakers/ana/verify?far={far}", content=brief).json()["verdict"]
        for far in (0.2, 0.0001)
    ]
    assert verdicts == ["accept", "retry"]


def test_an_enroll_key_makes_new_names_and_nothing_else(connect, verifier, clips):
    desk = connect("enroll")
    attempt, rival, brief = (Opened(desk, "cori", purpose="enroll") for _ in range(3))
    for clip in examples.enrolment("cori"):
        attempt.say(clip.read_bytes())
    assert attempt.finish()["verdict"] == attempt.result()["verdict"] == "enrolled"
    rival.say(clips["ljspeech"])
    assert [(told["verdict"], told["reason"]) for told in (rival.finish(), brief.finish())] == [
        ("refused", "name_taken"),
        ("refused", "no_speech"),
    ]
    assert len(verifier.info("cori").takes) == 1
    assert verifier.verify("cori", clips["cori"])
    paths = [
        "ana/attempts?purpose=enroll",
        "ana/enrollments",
        "ana/enrollments?replace=1",
        "new/enrollments?trusted=1",
        "new/enrollments?group=a",
        "ana/attempts",
    ]
    assert [
        desk.post(f"/v1/speakers/{path}", content=clips["john"]).status_code for path in paths
    ] == [409, 409, 403, 403, 403, 403]
    assert (
        desk.post("/v1/speakers/new/enrollments", content=clips["john"]).json()["close_match"]
        is None
    )
    assert connect("verify").post("/v1/speakers/x/attempts?purpose=enroll").status_code == 403


def test_a_recording_sent_again_does_not_make_an_enrolment(admin):
    attempt = Opened(admin, "cori", purpose="enroll")
    reasons = [attempt.say(pcm("cori", 0, 2.5), raw=RAW)["reason"] for _ in range(3)]
    assert (reasons, attempt.finish()["verdict"]) == (
        ["keep_speaking", "repeated", "repeated"],
        "refused",
    )


def test_learning_works_once_for_an_admin_and_survives_a_new_key(connect, admin, verifier, clips):
    attempt = Opened(door := connect("verify"))
    attempt.say(clips["cori"])
    assert attempt.finish()["verdict"] == "reject"
    verifier.store.voiceprints.rotate_key("another")
    verifier.enroll("ana", clips["john"])
    assert [who.post(f"{attempt.path}/learn").status_code for who in (door, admin, admin)] == [
        403,
        200,
        409,
    ]
    assert [take.trusted for take in verifier.info("ana").takes] == [False, False, True]
    assert verifier.store.guesses.standing("ana").failures == 0


@pytest.mark.parametrize("change", ["replace", "delete", "undo"])
def test_a_changed_voiceprint_purges_its_attempts(admin, verifier, clips, change):
    added = verifier.enroll("ana", clips["john"])
    finished, waiting = Opened(admin), Opened(admin)
    finished.say(clips["john"])
    if change == "replace":
        verifier.enroll("ana", clips["john"], replace=True)
    else:
        verifier.delete("ana", take=added.take if change == "undo" else None)
    with verifier.store.database.read() as connection:
        assert connection.scalars(select(attempts.c.data)).all() == [None, None]
    assert (
        waiting.post(clips["john"]).status_code
        == admin.post(f"{finished.path}/learn").status_code
        == 409
    )
    assert waiting.result()["reason"] == "voiceprint_changed"
    assert waiting.result()["expires"] == waiting.fields["expires"]


def test_the_store_holds_no_token_and_forgets_in_minutes(
    admin, verifier, clock, clips, location, monkeypatch
):
    attempt = Opened(admin)
    attempt.say(clips["cori"])
    stored = verifier.store.attempts.get(attempt.fields["id"])
    with verifier.store.database.read() as connection:
        (row,) = connection.execute(select(attempts))
    assert attempt.token not in repr(tuple(row))
    assert (b"embedding" in stored.data, b"embedding" in row.data) == (True, False)
    attempt.finish()
    with pytest.raises(AttemptBusyError):
        verifier.store.attempts.update(stored, stored.data)
    clock.now += 601
    assert attempt.result()["code"] == "unknown_attempt"
    monkeypatch.setattr("earmark.store.database.time", SimpleNamespace(time=clock))
    Verifier(location, key="key").close()
    with verifier.store.database.read() as connection:
        assert not connection.execute(select(attempts)).all()


def test_other_origins_reach_only_a_token_s_routes_and_none_by_default(verifier):
    def allowed(origins, path, origin="https://shop.test"):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        answer = TestClient(create_app(verifier, origins=origins)).options(path, headers=asking)
        return answer.headers.get("access-control-allow-origin") == origin

    shop, audio = ["https://Shop.test:443/"], "/v1/attempts/0/audio"
    assert allowed(shop, audio)
    assert not allowed([], audio)
    assert not allowed(shop, audio, "https://other.test")
    assert not any(allowed(shop, path) for path in ("/v1/attempts/0", "/v1/speakers/ana/attempts"))
    with pytest.raises(UsageError, match="origin"):
        create_app(verifier, origins=["*"])


def test_an_enrolment_is_refused_at_a_second_voice(admin):
    attempt = Opened(admin, "new", purpose="enroll")
    attempt.say(pcm("ljspeech"), raw=RAW)
    told = attempt.say(pcm("john", 0, 4), raw=RAW)
    assert (told["verdict"], told["reason"]) == ("refused", "several_voices")
