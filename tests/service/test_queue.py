import socket
import time
from contextlib import ExitStack

from tests.service.processes import serving


def test_one_keys_stalled_uploads_leave_places_for_others(verifier, sqlite, clips):
    key = verifier.store.keys.add("kiosk", "verify")
    head = (
        f"POST /v1/speakers/ana/verify HTTP/1.1\r\nHost: earmark\r\nAuthorization: Bearer {key}\r\n"
        "Content-Length: 1000\r\n\r\n"
    )
    with serving(sqlite, "--max-queue", "4") as client, ExitStack() as stalled:
        for _ in range(4):
            connection = socket.create_connection((client.base_url.host, client.base_url.port))
            stalled.enter_context(connection).sendall(head.encode())
        deadline = time.monotonic() + 10
        while 'route="verify",status="503"} 2' not in client.get("/metrics").text:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        answer = client.post("/v1/speakers/ana/verify", content=clips["john"])
    assert answer.json()["verdict"] == "accept"
