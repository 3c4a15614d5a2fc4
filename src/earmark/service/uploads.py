"""Audio from a request: the raw body, or a form's files. It never touches the disk."""

import asyncio
import io
import sys
from collections.abc import AsyncGenerator
from typing import Any

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from earmark.service.limits import Limits
from earmark.service.problems import Problem

_BINARY = {"type": "string", "format": "binary"}


class Upload(io.BytesIO):
    """Messages about a recording use its `name`."""

    def __init__(self, data: bytes, name: str | None = None) -> None:
        super().__init__(data)
        self.name = name if name and name.isprintable() else "the recording"


class _FormInMemory(MultiPartParser):
    spool_max_size = sys.maxsize


def documented_audio(*, several: bool = False) -> dict[str, Any]:
    """The OpenAPI entry of a body that `read_uploads` reads."""
    audio = {"type": "array", "items": _BINARY} if several else _BINARY
    form = {"type": "object", "required": ["audio"], "properties": {"audio": audio}}
    content = {"multipart/form-data": {"schema": form}, "audio/*": {"schema": _BINARY}}
    return {"requestBody": {"required": True, "content": content}}


async def read_uploads(request: Request, limits: Limits, *, most: int = 1) -> list[Upload]:
    """At least one recording. The declared content type is trusted only to say 'form'."""
    chunks = _bounded(request, limits.upload_bytes)
    try:
        async with asyncio.timeout(limits.upload_seconds):
            if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
                return await _files(_FormInMemory(request.headers, chunks), most)
            return [Upload(b"".join([chunk async for chunk in chunks]))]
    except TimeoutError:
        detail = f"the upload took more than {limits.upload_seconds:g} s"
        raise Problem(408, "slow_upload", detail) from None
    except ClientDisconnect:
        raise Problem(400, "bad_request", "the upload was cut short") from None
    except MultiPartException as error:
        raise Problem(422, "bad_request", error.message) from None


async def _bounded(request: Request, most_bytes: int) -> AsyncGenerator[bytes, None]:
    too_large = Problem(413, "over_limit", f"larger than the limit of {most_bytes / 2**20:g} MiB")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > most_bytes:
            raise too_large
        yield chunk


async def _files(parser: MultiPartParser, most: int) -> list[Upload]:
    form, uploads = await parser.parse(), []
    try:
        for field, part in form.multi_items():
            if _is_spare_row(part):
                continue
            if not isinstance(part, UploadFile):
                detail = f"the form's field {field!r} is not a file; options go in the query string"
                raise Problem(422, "bad_request", detail)
            uploads.append(Upload(await part.read(), part.filename))
    finally:
        await form.close()
    if not uploads:
        raise Problem(422, "bad_request", "the form holds no file")
    if len(uploads) > most:
        raise Problem(422, "bad_request", f"the form holds more files than the limit of {most}")
    return uploads


def _is_spare_row(part: UploadFile | str) -> bool:
    """A file row in which nothing was chosen, as a browser or the API reference's page sends it."""
    if isinstance(part, UploadFile):
        return not part.filename and not part.size
    return part in ("", "string")
