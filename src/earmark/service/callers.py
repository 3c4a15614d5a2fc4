"""Who is calling."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from earmark.access import Gatekeeper
from earmark.service.limits import Limits
from earmark.service.queue import ScoringQueue
from earmark.store.keys import ApiKey

_bearer = HTTPBearer(auto_error=False, description="A key from `earmark keys add`.")


@dataclass(frozen=True)
class Caller:
    """A route reaches the store through this alone, so none can lack its key check."""

    key: ApiKey
    gatekeeper: Gatekeeper
    queue: ScoringQueue
    limits: Limits


def _authorised(
    request: Request,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> Caller:
    """A route is named for its action."""
    shared = request.app.state
    key = shared.gatekeeper.authenticate(credentials and credentials.credentials)
    shared.gatekeeper.authorise(key, request.scope["route"].name)
    request.state.key = key
    return Caller(key, shared.gatekeeper, shared.queue, shared.limits)


Authorised = Annotated[Caller, Depends(_authorised)]
