"""Routes that enrol and manage speakers."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from earmark.service import schemas
from earmark.service.callers import Authorised
from earmark.service.limits import MAX_FILES
from earmark.service.schemas import Name
from earmark.service.uploads import documented_audio, read_uploads
from earmark.verifier import SpeakerInfo

router = APIRouter(tags=["Manage"])


@router.get("/key", response_model=schemas.KeyResponse, response_model_exclude_defaults=True)
def describe_key(caller: Authorised) -> dict[str, Any]:
    """The name, scope and any grants of the key that was sent."""
    return caller.key.to_dict() | {"groups": [*caller.key.groups]}


@router.get("/speakers")
def list_speakers(
    caller: Authorised, options: Annotated[schemas.SpeakersOptions, Query()]
) -> schemas.SpeakerPage:
    """By name, a page at a time."""
    found = caller.gatekeeper.speakers(caller.key, after=options.after, limit=options.limit + 1)
    page = found[: options.limit]
    last = page[-1].name if len(found) > len(page) else None
    return schemas.SpeakerPage(speakers=page, next=last)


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


@router.post("/speakers/{name:path}/unlock", status_code=204)
def unlock(caller: Authorised, name: Name) -> None:
    """End a lockout, and forget the failed attempts."""
    caller.gatekeeper.unlock(caller.key, name)


@router.get("/audit")
def read_audit(
    caller: Authorised, options: Annotated[schemas.AuditOptions, Query()]
) -> schemas.EventPage:
    """Who did what, the newest first."""
    return schemas.EventPage(events=caller.gatekeeper.events(caller.key, **options.model_dump()))
