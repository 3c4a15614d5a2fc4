import asyncio
import threading

import httpx

from earmark.service import Limits, create_app


def client_of(verifier, **limits):
    app = create_app(verifier, limits=Limits(**limits), admin_key="k")
    headers = {"Authorization": "Bearer k"}
    return httpx.AsyncClient(
        transport=httpx.ASGITransport(app), base_url="http://a", headers=headers
    )


def test_the_service_answers_while_inference_runs(verifier, clips, monkeypatch):
    started, released, verify = threading.Event(), threading.Event(), verifier.verify

    def held(*arguments, **options):
        started.set()
        assert released.wait(60)
        return verify(*arguments, **options)

    async def scenario(client):
        slow = asyncio.create_task(client.post("/v1/speakers/ana/verify", content=clips["john"]))
        await asyncio.to_thread(started.wait, 60)
        assert (await client.get("/v1/speakers")).status_code == 200
        released.set()
        assert (await slow).json()["verdict"] == "accept"

    monkeypatch.setattr(verifier, "verify", held)
    asyncio.run(scenario(client_of(verifier, workers=1)))


def test_a_stalled_upload_is_ended(verifier):
    async def stalled():
        yield b"RIFF"
        await asyncio.Event().wait()

    client = client_of(verifier, upload_seconds=0.01)
    assert asyncio.run(client.post("/v1/identify", content=stalled())).status_code == 408
