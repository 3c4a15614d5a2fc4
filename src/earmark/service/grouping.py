"""Routes for groups of speakers, and for names that share a voice."""

from typing import Annotated

from fastapi import APIRouter, Query

from earmark.service import schemas
from earmark.service.callers import Authorised
from earmark.service.schemas import Name

router = APIRouter(tags=["Manage"])

_Member = Annotated[schemas.MembershipOptions, Query()]


@router.get("/groups")
def list_groups(caller: Authorised) -> schemas.GroupsResponse:
    """A group exists for as long as it has a member."""
    return schemas.GroupsResponse(groups=caller.gatekeeper.groups(caller.key))


@router.get("/groups/{group:path}/members")
def list_members(caller: Authorised, group: Name) -> schemas.MembersResponse:
    """By name."""
    return schemas.MembersResponse(
        group=group, members=caller.gatekeeper.members(caller.key, group)
    )


@router.post("/groups/{group:path}/members", status_code=204)
def add_to_group(caller: Authorised, group: Name, member: _Member) -> None:
    """The first member makes the group."""
    caller.gatekeeper.add_to_group(caller.key, group, member.name)


@router.delete("/groups/{group:path}/members", status_code=204)
def remove_from_group(caller: Authorised, group: Name, member: _Member) -> None:
    """They stay enrolled."""
    caller.gatekeeper.remove_from_group(caller.key, group, member.name)


@router.get("/duplicates")
async def list_duplicates(
    caller: Authorised, options: Annotated[schemas.GroupOptions, Query()]
) -> schemas.DuplicatesResponse:
    """Pairs of names that are probably one voice, the surest first."""
    with caller.queue.place(caller.key.name):
        found = await caller.queue.run(
            caller.gatekeeper.duplicates, caller.key, group=options.group
        )
    return schemas.DuplicatesResponse(duplicates=found)
