import io
import re
import unicodedata
import wave
from datetime import UTC, datetime, timedelta
from urllib.parse import quote, urljoin

import pytest

from earmark import examples, listen
from earmark.errors import StoreUnavailableError

SILENCE = examples.SILENCE.read_bytes()


def problem(response, status, code):
    assert (response.status_code, response.json().get("code")) == (status, code), response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()


def test_a_speakers_whole_life(admin, clips):
    first = admin.post("/v1/speakers/cori/enrollments?consent=signed", content=clips["cori"]).json()
    more = examples.enrolment("cori")
    files = [("audio", (clip.name, clip.read_bytes())) for clip in more]
    second = admin.post("/v1/speakers/cori/enrollments", files=files).json()
    added_s = sum(listen(clip).quality.speech_s for clip in more)
    assert second["speech_seconds"] == pytest.approx(first["speech_seconds"] + added_s)
    assert second["progress"] > first["progress"]
    assert admin.get("/v1/speakers/cori").json()["consent"] == "signed"

    raw = admin.post("/v1/speakers/cori/verify", content=clips["cori"]).json()
    form = admin.post("/v1/speakers/cori/verify", files={"file": clips["cori"]}).json()
    assert raw == form
    assert raw["verdict"] == "accept"
    assert {"score", "llr", "method"} < raw.keys()
    found = admin.post("/v1/identify", content=clips["cori"]).json()
    assert [each["name"] for each in found["candidates"]] == ["cori", "ana"]

    assert admin.delete("/v1/speakers/cori").status_code == 204
    problem(admin.post("/v1/speakers/cori/verify", content=clips["cori"]), 404, "unknown_speaker")
    events = admin.get("/v1/audit?name=cori").json()["events"]
    trail = [(each["action"], each["outcome"]) for each in events if each["action"] != "identify"]
    assert trail == [("delete", "done"), *2 * [("verify", "accept")], *2 * [("enroll", "done")]]
    assert {each["actor"] for each in events} == {"admin-0"}


def test_every_verdict_is_a_200(admin, clips):
    impostor = admin.post("/v1/speakers/ana/verify", content=clips["cori"])
    silent = admin.post("/v1/speakers/ana/verify", content=SILENCE)
    assert impostor.status_code == silent.status_code == 200
    assert impostor.json()["verdict"] != "accept"
    assert (silent.json()["verdict"], silent.json()["reason"]) == ("retry", "no_speech")


@pytest.mark.parametrize("name", ["José", "a/verify", "<b>王 伟?#%", "x'); DROP TABLE y;--"])
def test_names_stay_text_in_urls(admin, clips, name):
    decomposed = quote(unicodedata.normalize("NFD", name), safe="")
    admin.post(f"/v1/speakers/{decomposed}/enrollments", content=clips["cori"]).raise_for_status()
    assert admin.get(f"/v1/speakers/{quote(name, safe='')}").json()["name"] == name


def test_speakers_come_in_pages(admin, verifier, sounds):
    verifier.enroll("bo", sounds["cori"])
    first = admin.get("/v1/speakers?limit=1").json()
    second = admin.get("/v1/speakers", params={"limit": 1, "after": first["next"]}).json()
    assert [page["speakers"][0]["name"] for page in (first, second)] == ["ana", "bo"]
    assert second["next"] is None


def test_an_expiry_is_kept(admin, clips, clock):
    expires = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    admin.post("/v1/speakers/bo/enrollments", params={"expires": expires}, content=clips["cori"])
    assert admin.get("/v1/speakers/bo").status_code == 200
    clock.now += 2 * 86400
    problem(admin.get("/v1/speakers/bo"), 404, "unknown_speaker")
    assert admin.get("/v1/audit").json()["events"][0]["action"] == "expire"


def test_a_prompt_needs_its_digits_and_is_answered_once(connect, verifier, monkeypatch):
    spoken = examples.digits("john").read_bytes()
    verifier.enroll("john", [spoken, spoken])
    door = connect("prompt")

    def answer(digits):
        monkeypatch.setattr("earmark.prompts.new_digits", lambda: digits)
        url = f"/v1/prompts/{door.post('/v1/speakers/john/prompts').json()['id']}/answer"
        decision = door.post(url, content=spoken).json()
        problem(door.post(url, content=spoken), 404, "unknown_prompt")
        return decision["name"], decision["verdict"], decision["reason"]

    assert answer(examples.SPOKEN_DIGITS) == ("john", "accept", "match")
    assert answer("66336633") == ("john", "retry", "wrong_digits")


def test_bad_requests_name_their_cause(admin, clips):
    url = "/v1/speakers/bo/enrollments"
    assert (
        problem(admin.post(url, content=SILENCE), 422, "unusable_speech")["reason"] == "no_speech"
    )
    junk = admin.post(url, files={"audio": ("notes.txt", b"not sound")})
    assert "notes.txt" in problem(junk, 422, "bad_audio")["detail"]
    problem(admin.post(url), 422, "bad_audio")
    problem(admin.post(url, files={"a": clips["cori"]}, data={"replace": "1"}), 422, "bad_request")
    problem(admin.post(url, headers={"content-type": "multipart/form-data"}), 422, "bad_request")
    problem(admin.get("/v1/speakers/a%00b"), 422, "bad_request")
    problem(admin.post("/v1/prompts/%00/answer"), 404, "unknown_prompt")
    problem(admin.get("/v1/nothing"), 404, "not_found")
    assert [each["name"] for each in admin.get("/v1/speakers").json()["speakers"]] == ["ana"]


def test_an_option_that_would_be_ignored_is_refused(admin, clips):
    response = admin.post("/v1/speakers/ana/verify?prompt=abc", content=clips["john"])
    assert "prompt" in problem(response, 422, "bad_request")["detail"]


def test_uploads_are_limited_with_or_without_a_declared_length(connect):
    client = connect(upload_bytes=1000)
    problem(client.post("/v1/identify", content=bytes(1001)), 413, "over_limit")
    problem(client.post("/v1/identify", content=iter([bytes(600)] * 2)), 413, "over_limit")


def test_decoded_length_is_limited(connect):
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 8000 * 11))
    response = connect(audio_seconds=10).post("/v1/identify", content=file.getvalue())
    assert "10 s" in problem(response, 413, "over_limit")["detail"]


def test_a_verdict_that_cannot_be_recorded_is_not_given(connect, verifier, clips, monkeypatch):
    def fail(*_):
        raise StoreUnavailableError("secret-host is down")

    client = connect("verify")
    monkeypatch.setattr(verifier.store.audit, "record", fail)
    response = client.post("/v1/speakers/ana/verify", content=clips["john"])
    assert "secret-host" not in problem(response, 503, "unavailable")["detail"]
    assert int(response.headers["retry-after"]) > 0


def test_metrics_count_verdicts_and_hold_no_names(admin, clips):
    admin.post("/v1/speakers/ana/verify", content=clips["john"])
    text = admin.get("/metrics").text
    assert 'earmark_verdicts_total{action="verify",reason="match",verdict="accept"} 1.0' in text
    assert 'earmark_requests_total{route="verify",status="200"} 1.0' in text
    assert not re.search(r"\bana\b", text)


def test_the_docs_page_needs_nothing_from_outside(admin):
    page = admin.get("/docs")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    links = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', page.text)
    assert len(links) == 3
    for link in links:
        assert "//" not in link
        assert admin.get(urljoin("/docs", link)).status_code == 200


def test_a_take_can_be_undone(admin, clips):
    take = admin.post("/v1/speakers/ana/enrollments", content=clips["john"]).json()["take"]
    assert admin.get("/v1/speakers/ana").json()["takes"][-1]["id"] == take
    answers = [admin.delete("/v1/speakers/ana", params={"take": take}) for _ in range(2)]
    assert [each.status_code for each in answers] == [204, 404]
    assert len(admin.get("/v1/speakers/ana").json()["takes"]) == 1
    event = admin.get("/v1/audit").json()["events"][0]
    assert (event["action"], event["reason"]) == ("delete_take", take)
