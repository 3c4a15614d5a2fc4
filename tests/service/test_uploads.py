import asyncio
import tempfile

import pytest
from starlette.requests import Request

from earmark.service.limits import Limits
from earmark.service.uploads import read_uploads


def form_request(content):
    head = b'--edge\r\nContent-Disposition: form-data; name="audio"; filename="a.wav"\r\n\r\n'

    async def receive():
        return {"type": "http.request", "body": head + content + b"\r\n--edge--\r\n"}

    headers = [(b"content-type", b"multipart/form-data; boundary=edge")]
    return Request({"type": "http", "headers": headers}, receive)


def test_a_large_form_never_reaches_the_disk(tmp_path, monkeypatch):
    content = bytes(Limits.upload_bytes - 1000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))

    async def starlettes_own_way():
        await form_request(content).form()

    with pytest.raises(FileNotFoundError):
        asyncio.run(starlettes_own_way())
    (upload,) = asyncio.run(read_uploads(form_request(content), Limits()))
    assert upload.getvalue() == content
