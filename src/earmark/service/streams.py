"""An attempt over a WebSocket: audio comes as binary messages, and progress goes back as JSON."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool

from earmark.access.attempts import Fields, Ticket
from earmark.audio.streams import ByteStream, FileStream, RawFormat, RawStream
from earmark.errors import EarmarkError, UsageError
from earmark.service.attempt_schemas import AttemptProgress
from earmark.service.callers import Bearer
from earmark.service.limits import MAX_MESSAGE_BYTES
from earmark.service.origins import may_connect
from earmark.service.problems import Problem, as_problem
from earmark.speech.listener import Listener

router = APIRouter()

# A stream may run this far ahead of the clock, so that a backlog or a short file can be sent.
_AHEAD_S = 60
_MOST_MESSAGES_PER_S = 100
_WATCHED_SILENCE_S = 600  # the other side of a call may talk for long
_POLICY_VIOLATION = 1008
_FIRST_PRIVATE_CODE = 4000  # to which a problem's status is added


@router.websocket("/attempts/{id}/stream")
async def stream(socket: WebSocket, id: str, raw: str | None = None) -> None:
    shared = socket.app.state
    if not may_connect(socket.headers, shared.origins):
        await socket.close(_POLICY_VIOLATION)
        return
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            ticket = Ticket(id, await _token(socket, shared.limits.stream_idle_seconds))
            bearer = Bearer(ticket, shared.gatekeeper.attempts, shared.queue, shared.limits)
            await _serve(socket, bearer, raw)
            await socket.close()
        except (EarmarkError, Problem) as error:
            problem = as_problem(error, None)
            await socket.send_json(problem.body)
            await socket.close(_FIRST_PRIVATE_CODE + problem.status)


async def _token(socket: WebSocket, idle_s: float) -> str | None:
    """From the header or, since a browser cannot set that, from the first message."""
    if header := socket.headers.get("authorization"):
        return header.partition(" ")[2]
    message = await _receive(socket, idle_s)
    token = message.get("token") if isinstance(message, dict) else None
    return token if isinstance(token, str) and token.isascii() else None


async def _serve(socket: WebSocket, bearer: Bearer, raw: str | None) -> None:
    limits, queue = bearer.limits, bearer.queue
    listener = await run_in_threadpool(bearer.attempts.listener, bearer.ticket)
    if set(socket.query_params) - {"raw"}:
        raise UsageError("a stream's one option is raw")
    source: ByteStream = FileStream(max_bytes=limits.upload_bytes, max_seconds=limits.audio_seconds)
    source = source if raw is None else RawStream(RawFormat.parse(raw))
    if queue.streams >= limits.streams:
        raise Problem(503, "busy", "too many streams are open already")
    queue.streams += 1
    try:
        with queue.speaking(bearer.ticket.id):
            await _Stream(socket, bearer, listener, source).run()
    finally:
        queue.streams -= 1


class _Stream:
    """Bytes gather on the event loop, and go to a worker only when they could end a piece."""

    def __init__(
        self, socket: WebSocket, bearer: Bearer, listener: Listener, source: ByteStream
    ) -> None:
        self._socket, self._bearer, self._listener, self._source = socket, bearer, listener, source
        self._start = self._last_speech = time.monotonic()
        self._messages, self._heard_s = 0, 0.0

    async def run(self) -> None:
        bearer = self._bearer
        news = [await run_in_threadpool(bearer.attempts.progress, bearer.ticket)]
        while True:
            for latest in news:
                await self._socket.send_text(AttemptProgress(**latest).model_dump_json())
            if not latest["listening"]:
                return
            message = await _receive(self._socket, bearer.limits.stream_idle_seconds)
            self._messages += 1
            self._check_pace()
            self._check_silence(is_watched=latest["verdict"] == "accept")
            if isinstance(message, bytes):
                self._source.write(message)
                is_due = self._source.holds(self._listener.wanted_s)
                news = await bearer.queue.run(self._hear, None) if is_due else []
            elif message.get("type") in ("flush", "finish"):
                news = await bearer.queue.run(self._hear, message["type"])
            else:
                raise UsageError('a text message is {"type": "flush"} or {"type": "finish"}')

    def _hear(self, order: str | None) -> list[Fields]:
        attempts, ticket, news = self._bearer.attempts, self._bearer.ticket, []
        chunk = self._source.read(last=order is not None)
        self._heard_s += chunk.seconds
        self._check_pace()
        for piece in self._listener.pieces(chunk, flush=order is not None):
            if piece.speech and piece.speech.quality.speech_s:
                self._last_speech = time.monotonic()
            news.append(attempts.hear(ticket, piece))
            if not news[-1]["listening"]:
                return news
            if news[-1]["verdict"] == "accept":
                self._listener.watch()
        if self._listener.has_speech:
            self._last_speech = time.monotonic()
        if order == "finish":
            return [*news, attempts.finish(ticket)]
        return news or ([attempts.progress(ticket)] if order else [])

    def _check_pace(self) -> None:
        allowed_s = time.monotonic() - self._start + _AHEAD_S
        if max(self._heard_s, self._messages / _MOST_MESSAGES_PER_S) > allowed_s:
            raise Problem(429, "too_fast", f"the stream is over {_AHEAD_S} s ahead of the clock")

    def _check_silence(self, *, is_watched: bool) -> None:
        most_s = _WATCHED_SILENCE_S if is_watched else self._bearer.limits.stream_silence_seconds
        if time.monotonic() - self._last_speech > most_s:
            raise Problem(408, "silent", f"no speech came for {most_s:g} s")


async def _receive(socket: WebSocket, idle_s: float) -> bytes | dict[str, Any]:
    try:
        async with asyncio.timeout(idle_s):
            message = await socket.receive()
    except TimeoutError:
        raise Problem(408, "idle", f"no message came for {idle_s:g} s") from None
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    data: bytes | str = message.get("text") or message.get("bytes") or b""
    if len(data) > MAX_MESSAGE_BYTES:
        raise Problem(413, "over_limit", f"a message is at most {MAX_MESSAGE_BYTES >> 20} MiB")
    if isinstance(data, bytes):
        return data
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(data), dict):
            return parsed
    raise UsageError("a text message must be a JSON object")
