"""Routes that enrol and manage speakers."""

from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from earmark.service import schemas
from earmark.service.callers import Authorised
from earmark.service.limits import MAX_FILES
from earmark.service.schemas import Name
from earmark.service.uploads import documented_audio, read_uploads
from earmark.verifier import Overview, SpeakerInfo

router = APIRouter(tags=["Manage"])


@router.get("/speakers")
def list_speakers(
    caller: Authorised, options: Annotated[schemas.SpeakersOptions, Query()]
) -> schemas.SpeakerPage:
    """By name, a page at a time."""
    one_more: dict[str, Any] = options.model_dump() | {"limit": options.limit + 1}
    found, total = caller.gatekeeper.speakers(caller.key, **one_more)
    page = found[: options.limit]
    last = page[-1].name if len(found) > len(page) else None
    return schemas.SpeakerPage(speakers=page, next=last, total=total)


@router.get("/speakers/{name:path}")
def describe_speaker(caller: Authorised, name: Name) -> SpeakerInfo:
    """With the takes that make up their voiceprint."""
    return caller.gatekeeper.info(caller.key, name)


@router.delete("/speakers/{name:path}", status_code=204)
def delete(
    caller: Authorised, name: Name, options: Annotated[schemas.DeletionOptions, Query()]
) -> None:
    """Erase the voiceprint, or one take of it. The audit trail keeps the name."""
    caller.gatekeeper.delete(caller.key, name, take=options.take)


@router.post(
    "/speakers/{name:path}/enrollments",
    response_model=schemas.EnrolmentResponse,
    openapi_extra=documented_audio(several=True),
)
async def enroll(
    caller: Authorised,
    name: Name,
    options: Annotated[schemas.EnrolmentOptions, Query()],
    request: Request,
) -> dict[str, Any]:
    """Make a voiceprint, or add to one. It is on disk before the answer is sent."""
    with caller.queue.place(caller.key.name):
        uploads = await read_uploads(request, caller.limits, most=MAX_FILES)
        enrol = caller.gatekeeper.enroll
        chosen = options.model_dump(exclude={"group"}) | {"groups": options.group}
        made = await caller.queue.run(enrol, caller.key, name, uploads, **chosen)
    return made.to_dict()


@router.post(
    "/speakers/{name:path}/unlock",
    status_code=204,
    response_description="The lock has ended.",
    responses={200: {"model": schemas.NoLockResponse, "description": "There was no lock."}},
)
def unlock(caller: Authorised, name: Name) -> Response:
    """End any lockout, and forget the failed attempts."""
    if caller.gatekeeper.unlock(caller.key, name):
        return Response(status_code=204)
    return JSONResponse(schemas.NoLockResponse(name=name).model_dump())


@router.get("/overview")
def overview(caller: Authorised, options: Annotated[schemas.OverviewOptions, Query()]) -> Overview:
    """Who is enrolled with what, what the thresholds rest on, and the verdicts over time."""
    step = timedelta(hours=1) if options.step == "hour" else timedelta(days=1)
    return caller.gatekeeper.overview(caller.key, since=options.since, step=step)


@router.get("/audit")
def read_audit(
    caller: Authorised, options: Annotated[schemas.AuditOptions, Query()]
) -> schemas.EventPage:
    """Who did what, the newest first."""
    return schemas.EventPage(events=caller.gatekeeper.events(caller.key, **options.model_dump()))
