"""Replicas, crashes and outages, with real processes and sockets."""

import os
import random
import select
import socket
import socketserver
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from sqlalchemy import make_url

from earmark import Verifier, examples
from tests.service.processes import KEY, serving

KILLS = int(os.environ.get("EARMARK_TEST_KILLS", "2"))


def in_parallel(call, clients):
    with ThreadPoolExecutor(len(clients)) as pool:
        return list(pool.map(call, clients))


def test_two_replicas_act_as_one(location, clips):
    spoken = examples.digits("john").read_bytes()
    with serving(location) as one, serving(location) as two, Verifier(location) as verifier:
        for client in (one, two):
            client.post("/v1/speakers/ana/enrollments", files=2 * [("audio", spoken)])

        id = verifier.store.prompts.add("ana", examples.SPOKEN_DIGITS).id
        answers = in_parallel(
            lambda client: client.post(f"/v1/prompts/{id}/answer", content=spoken).json(),
            2 * [one, two],
        )
        assert Counter(each.get("verdict") for each in answers) == {"accept": 1, None: 3}

        def attempt(clip):
            return lambda client: client.post("/v1/speakers/ana/verify", content=clip).status_code

        assert in_parallel(attempt(spoken), 4 * [one, two]) == 8 * [200]
        assert Counter(in_parallel(attempt(clips["cori"]), 25 * [one, two])) == {200: 5, 429: 45}

        assert two.post("/v1/identify", content=spoken).json()["candidates"]
        one.delete("/v1/speakers/ana")
        assert attempt(spoken)(two) == 404
        assert not two.post("/v1/identify", content=spoken).json()["candidates"]


def test_sigkill_loses_no_acknowledged_enrolment(location, clips):
    chance, acknowledged, names = random.Random(0), Counter(), ["a", "b", "c"]

    def keep_enrolling(client, name, answered):
        with suppress(httpx.TransportError):
            while True:
                response = client.post(f"/v1/speakers/{name}/enrollments", content=clips["cori"])
                acknowledged[name] += 1
                answered.append(response.raise_for_status().json()["added_seconds"])

    for round in range(KILLS):
        with serving(location) as client, ThreadPoolExecutor() as pool:
            answered = []
            loops = [pool.submit(keep_enrolling, client, f"{n}{round}", answered) for n in names]
            while not answered and not any(loop.done() for loop in loops):
                time.sleep(0.01)
            time.sleep(chance.uniform(0, 0.1))
            client.process.kill()
            for loop in loops:
                loop.result()

    with Verifier(location) as verifier:
        speakers = verifier.speakers()
        assert acknowledged.keys() <= {each.name for each in speakers}
        for speaker in speakers:
            takes = len(verifier.store.audit.events(name=speaker.name))
            assert takes - acknowledged[speaker.name] in (0, 1)
            assert speaker.speech_seconds == pytest.approx(takes * answered[0])
            assert len(verifier.info(speaker.name).takes) == takes


class Relay(socketserver.BaseRequestHandler):
    """Passes bytes to and from the tests' database, and hangs up while it is `down`."""

    def handle(self):
        with socket.create_connection(self.server.target) as database, suppress(OSError):
            other = {self.request: database, database: self.request}
            while not self.server.down:
                for source in select.select(other, [], [], 0.02)[0]:
                    if self.server.down or not (data := source.recv(1 << 16)):
                        return
                    other[source].sendall(data)


def test_an_outage_is_a_503_and_heals_by_itself(postgres, clips):
    url = make_url(postgres)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.target, relay.down = (url.host, url.port or 5432), False
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        relayed = url.set(host="127.0.0.1", port=relay.server_address[1])
        with serving(relayed.render_as_string(hide_password=False)) as client:
            client.post("/v1/speakers/ana/enrollments", content=clips["john"])
            for relay.down, status in ((False, 200), (True, 503), (False, 200)):
                response = client.post("/v1/speakers/ana/verify", content=clips["john"])
                assert response.status_code == client.get("/healthz").status_code == status
                assert response.json().get("verdict") == (None if relay.down else "accept")
                assert not url.password or url.password not in response.text
        relay.shutdown()


def test_a_full_queue_is_a_503_and_a_broken_upload_frees_its_place(sqlite, clips):
    def status():
        return client.post("/v1/speakers/ana/enrollments", content=clips["john"])

    def await_queue(length):
        while f"earmark_queue {length}.0" not in client.get("/metrics").text:
            time.sleep(0.01)

    with serving(sqlite, "--max-queue", "1") as client:
        with socket.create_connection((client.base_url.host, client.base_url.port)) as slow:
            head = f"Host: x\r\nAuthorization: Bearer {KEY}\r\nContent-Length: 100\r\n\r\n"
            slow.sendall(f"POST /v1/identify HTTP/1.1\r\n{head}".encode())
            await_queue(1)
            refused = status()
            assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        await_queue(0)
        assert status().status_code == 200
