"""Routes of attempts. An application's server has the key, and whoever speaks has the token."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from earmark.audio import Source
from earmark.audio.streams import RawFormat
from earmark.service.attempt_schemas import (
    AttemptOptions,
    AttemptProgress,
    AttemptResult,
    OpenedAttempt,
    RecordingOptions,
)
from earmark.service.callers import Authorised, WithToken
from earmark.service.schemas import EnrolmentResponse, Name
from earmark.service.uploads import documented_audio, read_uploads

router = APIRouter(tags=["Attempt"])

_Fields = dict[str, Any]


@router.post("/speakers/{name:path}/attempts", response_model=OpenedAttempt)
def open_attempt(
    caller: Authorised, name: Name, options: Annotated[AttemptOptions, Query()]
) -> _Fields:
    """One claim or one enrolment, which may hear several recordings or a stream."""
    return caller.gatekeeper.attempts.open(caller.key, name, **options.model_dump())


@router.get("/attempts/{id}", response_model=AttemptResult, response_model_exclude_unset=True)
def read_attempt(caller: Authorised, id: str) -> _Fields:
    """This is what an application trusts. Check its name, its purpose and its verdict."""
    return caller.gatekeeper.attempts.result(caller.key, id)


@router.post("/attempts/{id}/learn", response_model=EnrolmentResponse)
def learn(caller: Authorised, id: str) -> _Fields:
    """Add its speech as a trusted take, once another factor has vouched for the speaker."""
    return caller.gatekeeper.attempts.learn(caller.key, id).to_dict()


@router.get("/attempts/{id}/progress", response_model=AttemptProgress)
def read_progress(bearer: WithToken) -> _Fields:
    """What to say next, or how it ended."""
    return bearer.attempts.progress(bearer.ticket)


@router.post(
    "/attempts/{id}/audio", response_model=AttemptProgress, openapi_extra=documented_audio()
)
async def hear(
    bearer: WithToken, options: Annotated[RecordingOptions, Query()], request: Request
) -> _Fields:
    """One whole recording. Chunks need the WebSocket at `stream`."""
    form = None if options.raw is None else RawFormat.parse(options.raw)
    with bearer.queue.place_for_token(bearer.ticket.id):
        (upload,) = await read_uploads(request, bearer.limits)

        def work() -> _Fields:
            recording: Source = form.decode(upload.read()) if form else upload
            return bearer.attempts.hear_recording(bearer.ticket, recording, channel=options.channel)

        return await bearer.queue.run(work)


@router.post("/attempts/{id}/finish", response_model=AttemptProgress)
def finish(bearer: WithToken) -> _Fields:
    """End it with what it has heard."""
    return bearer.attempts.finish(bearer.ticket)
