"""Routes for the service's own keys."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from earmark.service import schemas
from earmark.service.callers import Authorised
from earmark.service.schemas import Name

router = APIRouter(tags=["Keys"])


@router.get("/key", response_model=schemas.KeyResponse, response_model_exclude_defaults=True)
def describe_key(caller: Authorised) -> dict[str, Any]:
    """The name, scope and any grants of the key that was sent."""
    return caller.key.to_dict() | {"groups": [*caller.key.groups]}


@router.get("/keys")
def list_keys(caller: Authorised) -> schemas.KeysResponse:
    """The oldest first, revoked ones too. The keys themselves are not kept."""
    return schemas.KeysResponse(keys=caller.gatekeeper.keys(caller.key))


@router.post("/keys")
def add_key(
    caller: Authorised, options: Annotated[schemas.NewKeyOptions, Query()]
) -> schemas.NewKeyResponse:
    """Make a key. A name serves only one, ever."""
    key = caller.gatekeeper.add_key(
        caller.key, options.name, options.scope, groups=options.group, likeliest=options.likeliest
    )
    return schemas.NewKeyResponse(name=options.name, scope=options.scope, key=key)


@router.delete("/keys/{name:path}", status_code=204)
def revoke_key(caller: Authorised, name: Name) -> None:
    """End a key and its attempts at once, on every replica."""
    caller.gatekeeper.revoke_key(caller.key, name)
