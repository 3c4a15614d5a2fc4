"""Routes that enrol and manage speakers."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from earmark.errors import UnusableSpeechError
from earmark.service import schemas
from earmark.service.access import AdminKey, AnyKey
from earmark.service.limits import MAX_FILES
from earmark.service.schemas import Name
from earmark.service.uploads import documented_audio, read_uploads
from earmark.verifier import Enrolment, Speaker

router = APIRouter(tags=["Manage"])


@router.get("/key", response_model=schemas.KeyResponse)
def describe_key(caller: AnyKey) -> dict[str, Any]:
    """The name and scope of the key that was sent."""
    return caller.key.to_dict()


@router.get("/speakers")
def list_speakers(
    caller: AdminKey, options: Annotated[schemas.SpeakersOptions, Query()]
) -> schemas.SpeakerPage:
    """By name, a page at a time."""
    found = caller.verifier.speakers(after=options.after, limit=options.limit + 1)
    page = found[: options.limit]
    return schemas.SpeakerPage(
        speakers=page, next=page[-1].name if len(found) > len(page) else None
    )


@router.get("/speakers/{name:path}")
def describe_speaker(caller: AdminKey, name: Name) -> Speaker:
    return caller.verifier.info(name)


@router.delete("/speakers/{name:path}", status_code=204)
def delete(caller: AdminKey, name: Name) -> None:
    """Erase the voiceprint. The audit trail keeps the name."""
    with caller.acting():
        caller.verifier.delete(name)


@router.post(
    "/speakers/{name:path}/enrollments",
    response_model=schemas.EnrolmentResponse,
    openapi_extra=documented_audio(several=True),
)
async def enroll(
    caller: AdminKey,
    name: Name,
    options: Annotated[schemas.EnrolmentOptions, Query()],
    request: Request,
) -> dict[str, Any]:
    """Make a voiceprint, or add to one. It is on disk before the answer is sent."""

    def work() -> Enrolment:
        with caller.acting():
            try:
                return caller.verifier.enroll(name, uploads, **options.model_dump())
            except UnusableSpeechError as error:
                caller.store.audit.record("enroll", name, "refused", error.reason)
                raise

    with caller.service.queue.place(caller.key.name):
        uploads = await read_uploads(request, caller.service.limits, most=MAX_FILES)
        return (await caller.service.queue.run(work)).to_dict()


@router.post("/speakers/{name:path}/unlock", status_code=204)
def unlock(caller: AdminKey, name: Name) -> None:
    """End a lockout, and forget the failed attempts."""
    with caller.acting():
        caller.store.attempts.unlock(name)


@router.get("/audit")
def read_audit(
    caller: AdminKey, options: Annotated[schemas.AuditOptions, Query()]
) -> schemas.EventPage:
    """Who did what, the newest first."""
    return schemas.EventPage(events=caller.store.audit.events(**options.model_dump()))
