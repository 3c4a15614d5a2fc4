"""Attempts over a WebSocket."""

import json
import time

import pytest
from starlette.websockets import WebSocketDisconnect
from websockets.sync.client import connect as dial

from earmark import examples
from tests.service.attempting import Opened, pcm
from tests.service.processes import serving

SECOND = 32_000  # bytes


@pytest.fixture
def verifier(verifier):
    verifier.enroll("ana", examples.enrolment("john"), replace=True)
    return verifier


def socket_of(attempt, query="?raw=pcm:16000", **headers):
    return attempt.client.websocket_connect(
        f"{attempt.path}/stream{query}", headers=attempt.headers | headers
    )


def send(socket, data, size=640):
    for at in range(0, len(data), size):
        socket.send_bytes(data[at : at + size])


def until_closed(socket):
    messages = []
    try:
        while True:
            messages.append(socket.receive_json())
    except WebSocketDisconnect as closed:
        return messages, closed.code


@pytest.mark.parametrize("form", ["raw", "file"])
def test_the_verdict_comes_before_the_audio_ends(admin, form):
    attempt = Opened(admin)
    data = pcm("john") if form == "raw" else examples.enrolment("john")[0].read_bytes()
    with socket_of(attempt, "?raw=pcm:16000" if form == "raw" else "") as socket:
        send(socket, data[: len(data) * 3 // 4])
        messages, code = until_closed(socket)
    assert (messages[0]["verdict"], messages[-1]["verdict"], code) == ("retry", "accept", 1000)
    assert attempt.result()["verdict"] == "accept"
    with socket_of(attempt) as socket:
        assert until_closed(socket)[1] == 4409


def test_a_browser_sends_the_token_first_and_may_finish(admin):
    attempt = Opened(admin)
    for token, code in ((Opened(admin).token, 4401), (["odd"], 4401), (attempt.token, 1000)):
        with admin.websocket_connect(
            f"{attempt.path}/stream?raw=pcm:16000", headers={"Authorization": ""}
        ) as socket:
            socket.send_json({"token": token})
            send(socket, pcm("cori", 0, 2))
            socket.send_json({"type": "finish"})
            assert until_closed(socket)[1] == code
    assert (attempt.result()["verdict"], attempt.result()["llr"] < 0) == ("reject", True)


def test_only_its_own_and_allowed_origins_connect(admin):
    with pytest.raises(WebSocketDisconnect), socket_of(Opened(admin), Origin="https://other.test"):
        pass
    with socket_of(Opened(admin), Origin="http://testserver") as socket:
        assert socket.receive_json()["listening"]


def test_a_watched_stream_stays_open_until_the_voice_changes(admin):
    attempt = Opened(admin, watch=True)
    with socket_of(attempt) as socket:
        send(socket, pcm("john") + pcm("cori"), 3200)
        messages, _ = until_closed(socket)
    states = [(each["verdict"], each["voice_changed"]) for each in messages]
    assert (states.count(("accept", False)) > 2, states[-1]) == (True, ("accept", True))
    assert attempt.result()["voice_changed"]


@pytest.mark.parametrize(
    ("limits", "messages", "code"),
    [
        ({"streams": 0}, [], "busy"),
        ({"stream_idle_seconds": 0.05}, [], "idle"),
        ({"stream_silence_seconds": 0}, [bytes(640)], "silent"),
        ({}, [bytes(2**20 + 1)], "over_limit"),
        ({}, [bytes(30 * SECOND)] * 9, "too_fast"),
    ],
)
def test_a_stream_past_a_limit_is_closed_and_its_attempt_stays_open(
    connect, limits, messages, code
):
    attempt = Opened(connect(**limits))
    with socket_of(attempt) as socket:
        for message in messages:
            socket.send_bytes(message)
        assert until_closed(socket)[0][-1]["code"] == code
    assert attempt.result()["verdict"] == "retry"


def test_a_cut_stream_and_a_killed_replica_lose_only_the_unfinished_piece(location):
    def heard_through(client, data):
        url = f"{client.started['url'].replace('http', 'ws')}{attempt.path}/stream?raw=pcm:16000"
        with dial(url, additional_headers=attempt.headers, proxy=None) as socket:
            before = json.loads(socket.recv())["speech_seconds"]
            socket.send(data)
            after = json.loads(socket.recv())["speech_seconds"]
            if client is one:
                one.process.kill()
            else:
                socket.close_socket()
        return before, after

    with serving(location) as one, serving(location) as two:
        one.post("/v1/speakers/ana/enrollments", content=examples.enrolment("john")[0].read_bytes())
        attempt = Opened(two)
        start, first = heard_through(one, pcm("cori", 0, 4))
        kept, second = heard_through(two, pcm("cori", 6.3, 11))
        assert (start, kept) == (0, first)
        assert 2 < first < second - 2
        for _ in range(100):  # until the replica has noticed the cut
            if (answer := attempt.post(examples.enrolment("cori")[0].read_bytes())).is_success:
                break
            time.sleep(0.05)
        assert answer.json()["speech_seconds"] > second
        assert attempt.finish()["verdict"] == "reject"
