"""Groups, grants, timelines and duplicates, over HTTP."""

import io
import wave

import pytest

from earmark import examples


@pytest.fixture(scope="module")
def call(meeting):
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, meeting.rate, 0, "NONE", ""))
        writer.writeframes((meeting.samples * 32767).astype("<i2").tobytes())
    return file.getvalue()


def lock(verifier, name):
    for _ in range(5):
        verifier.store.guesses.settle(name, accepted=False)


def test_groups_are_managed_and_searched(admin, clips):
    made = admin.post("/v1/speakers/cori/enrollments?group=a/b&group=staff", content=clips["cori"])
    assert (made.json()["groups"], made.json()["close_match"]) == (["a/b", "staff"], None)
    assert admin.post("/v1/groups/a%2Fb/members?name=ana").status_code == 204
    assert admin.delete("/v1/groups/a%2Fb/members?name=cori").status_code == 204
    assert admin.get("/v1/groups").json() == {"groups": {"a/b": 1, "staff": 1}}
    assert admin.get("/v1/groups/a%2Fb/members").json()["members"] == ["ana"]
    answers = [
        admin.post(f"/v1/identify?group={g}", content=clips["john"]).json()
        for g in ("a/b", "staff", "x")
    ]
    assert [answers[0]["name"], answers[1]["name"], answers[2]["code"]] == [
        "ana",
        None,
        "unknown_group",
    ]
    assert (answers[1]["likeliest"], answers[1]["likeliest_probability"]) == ("cori", 1)


def test_a_lesser_key_searches_only_what_it_was_granted(connect, verifier, clips):
    for group in ("home", "alone"):
        verifier.add_to_group(group, "ana")
    queries = ("", "?group=home", "?group=alone", "?group=absent")
    for grants, allowed in (((), ""), (["home"], "?group=home")):
        door = connect("verify", groups=grants)
        statuses = [
            door.post(f"/v1/identify{q}", content=clips["john"]).status_code for q in queries
        ]
        assert statuses == [200 if query == allowed else 403 for query in queries]


def test_the_likeliest_name_is_granted_without_its_probability_or_a_locked_name(
    connect, verifier, clips
):
    def told(client):
        return client.post("/v1/identify", content=clips["cori"]).json()

    assert "likeliest" not in told(connect("verify"))
    speaker = connect("verify", likeliest=True)
    assert (told(speaker)["verdict"], told(speaker)["likeliest"]) == ("reject", "ana")
    assert "likeliest_probability" not in told(speaker)
    lock(verifier, "ana")
    assert told(speaker)["likeliest"] is None


def test_a_timeline_is_json_or_rttm_and_is_recorded(admin, call):
    turns = admin.post("/v1/timeline", content=call).json()["turns"]
    assert [(each["voice"], each["name"]) for each in turns] == [
        (1, None),
        (2, "ana"),
        (3, None),
    ] * 2
    rttm = admin.post("/v1/timeline?format=rttm", content=call).text
    assert [line.split()[7] for line in rttm.splitlines()] == ["voice_1", "ana", "voice_3"] * 2
    event = admin.get("/v1/audit").json()["events"][0]
    assert (event["action"], event["name"]) == ("timeline", "ana")


def test_any_voice_tells_a_lesser_key_only_of_the_accepted_name(connect, verifier, call, clips):
    verifier.enroll("cori", clips["cori"])
    door = connect("verify")
    for path in ("speakers/ana/verify", "identify"):
        assert door.post(f"/v1/{path}", content=call).json()["reason"] == "several_voices"
        told = door.post(f"/v1/{path}?any_voice=true", content=call).json()
        assert [turn["name"] for turn in told["turns"]] == [told["name"]] * 2
    unknown = door.post("/v1/speakers/nobody/verify?any_voice=true", content=call).json()
    assert (unknown["reason"], "turns" in unknown) == ("not_accepted", False)
    assert door.post("/v1/prompts/id/answer?any_voice=true", content=call).status_code == 422


def test_duplicates(admin):
    clip = examples.enrolment("john")[0].read_bytes()
    assert admin.post("/v1/speakers/john/enrollments", content=clip).json()["close_match"] == "ana"
    assert [each["names"] for each in admin.get("/v1/duplicates").json()["duplicates"]] == [
        ["ana", "john"]
    ]
