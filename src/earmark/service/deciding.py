"""Routes that give verdicts. Every verdict is a 200."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from earmark.decision.verdict import Decision
from earmark.service import guard, schemas
from earmark.service.access import AnyKey, Caller, VerifyKey
from earmark.service.schemas import Name
from earmark.service.uploads import documented_audio, read_uploads
from earmark.verifier import Prompt

router = APIRouter(tags=["Decide"])

# Lesser keys get these alone: with scores, they could climb toward the threshold.
_FOR_EVERY_KEY = ("name", "verdict", "reason", "advice", "speech_seconds")
_WITH_AUDIO: dict[str, Any] = {
    "response_model_exclude_unset": True,
    "openapi_extra": documented_audio(),
}
_Options = Annotated[schemas.AudioOptions, Query()]


@router.post("/speakers/{name:path}/verify", response_model=schemas.DecisionResponse, **_WITH_AUDIO)
async def verify(
    caller: VerifyKey, name: Name, options: _Options, request: Request
) -> dict[str, Any]:
    """Is this the named person? A replayed recording passes: where that matters, use a prompt."""
    return await _attempt(caller, request, name, options.channel)


@router.post("/speakers/{name:path}/prompts")
def prompt(caller: AnyKey, name: Name) -> Prompt:
    """Digits for the person to say, valid once and for a minute."""
    guard.require_unlocked(caller, "prompt", name)
    with caller.acting(), caller.store.database.write():
        caller.store.audit.record("prompt", name)
        return caller.verifier.prompt(name, conceal=not caller.is_admin)


@router.post("/prompts/{id}/answer", response_model=schemas.DecisionResponse, **_WITH_AUDIO)
async def answer(caller: AnyKey, id: str, options: _Options, request: Request) -> dict[str, Any]:
    """Passes only if both the digits and the voice match."""
    asked = await run_in_threadpool(caller.store.prompts.peek, id)
    return await _attempt(caller, request, asked.name, options.channel, asked)


@router.post("/identify", response_model=schemas.IdentificationResponse, **_WITH_AUDIO)
async def identify(
    caller: VerifyKey, options: Annotated[schemas.IdentificationOptions, Query()], request: Request
) -> dict[str, Any]:
    """Who is this, if anybody?"""
    queue = caller.service.queue
    with queue.place(caller.key.name):
        await run_in_threadpool(guard.spend_identification, caller)
        (upload,) = await read_uploads(request, caller.service.limits)
        found = await queue.run(lambda: caller.verifier.identify(upload, **options.model_dump()))
        found = await run_in_threadpool(guard.settle_identification, caller, found)
    return _shown(caller, found.to_dict())


async def _attempt(
    caller: Caller, request: Request, name: str, channel: int | None, asked: Prompt | None = None
) -> dict[str, Any]:
    action, queue = "answer" if asked else "verify", caller.service.queue

    def decide() -> Decision:
        guard.require_unlocked(caller, action, name)  # a lock may have come while this waited
        conceal = not caller.is_admin
        return caller.verifier.verify(name, upload, prompt=asked, channel=channel, conceal=conceal)

    with queue.place(caller.key.name):
        (upload,) = await read_uploads(request, caller.service.limits)
        decision = await queue.run(decide)
        # Not on a worker: waiting for the disk would leave its core idle.
        await run_in_threadpool(guard.settle, caller, action, name, decision)
    return _shown(caller, {"name": name, **decision.to_dict()})


def _shown(caller: Caller, result: dict[str, Any]) -> dict[str, Any]:
    return result if caller.is_admin else {field: result[field] for field in _FOR_EVERY_KEY}
