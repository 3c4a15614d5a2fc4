"""Routes that give verdicts. Every verdict is a 200."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import PlainTextResponse

from earmark.service import schemas
from earmark.service.callers import Authorised, Caller
from earmark.service.queue import Result
from earmark.service.schemas import DecisionResponse, IdentificationResponse, Name
from earmark.service.uploads import documented_audio, read_uploads
from earmark.turns import Timeline
from earmark.verifier import Prompt

router = APIRouter(tags=["Decide"])

_WITH_AUDIO: dict[str, Any] = {
    "response_model_exclude_unset": True,
    "openapi_extra": documented_audio(),
}
_Fields = dict[str, Any]


@router.post("/speakers/{name:path}/verify", response_model=DecisionResponse, **_WITH_AUDIO)
async def verify(
    caller: Authorised,
    name: Name,
    options: Annotated[schemas.VerificationOptions, Query()],
    request: Request,
) -> _Fields:
    """Is this the named person? A replayed recording passes: where that matters, use a prompt."""
    return await _decide(caller, request, options, caller.gatekeeper.verify, name)


@router.post("/speakers/{name:path}/prompts")
def prompt(caller: Authorised, name: Name) -> Prompt:
    """Digits for the person to say, valid once and for a minute."""
    return caller.gatekeeper.prompt(caller.key, name)


@router.post("/prompts/{id}/answer", response_model=DecisionResponse, **_WITH_AUDIO)
async def answer(
    caller: Authorised,
    id: str,
    options: Annotated[schemas.AnswerOptions, Query()],
    request: Request,
) -> _Fields:
    """Passes only if both the digits and the voice match."""
    return await _decide(caller, request, options, caller.gatekeeper.answer, id)


@router.post("/identify", response_model=IdentificationResponse, **_WITH_AUDIO)
async def identify(
    caller: Authorised, options: Annotated[schemas.IdentificationOptions, Query()], request: Request
) -> _Fields:
    """Who is this, if anybody?"""
    return await _decide(caller, request, options, caller.gatekeeper.identify)


@router.post(
    "/timeline",
    response_model=Timeline,
    responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}},
    openapi_extra=documented_audio(),
)
async def timeline(
    caller: Authorised, options: Annotated[schemas.TimelineOptions, Query()], request: Request
) -> Timeline | PlainTextResponse:
    """Who speaks when? A turn has a name where its voice is accepted."""
    found = await _decide(caller, request, options, caller.gatekeeper.timeline)
    return PlainTextResponse(found.to_rttm()) if options.format == "rttm" else found


async def _decide(
    caller: Caller,
    request: Request,
    options: schemas.AudioOptions,
    ask: Callable[..., Result],
    *claim: str,
) -> Result:
    chosen = options.model_dump(exclude={"format"})
    with caller.queue.place(caller.key.name):
        (upload,) = await read_uploads(request, caller.limits)
        return await caller.queue.run(ask, caller.key, *claim, upload, **chosen)
