"""Who is calling."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from earmark.access import Gatekeeper
from earmark.access.attempts import GuardedAttempts, Ticket
from earmark.service.limits import Limits
from earmark.service.queue import ScoringQueue
from earmark.store.keys import ApiKey

_bearer = HTTPBearer(auto_error=False, description="A key from `earmark keys add`.")
_token = HTTPBearer(auto_error=False, scheme_name="AttemptToken", description="An attempt's token.")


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


@dataclass(frozen=True)
class Bearer:
    """The holder of an attempt's token, who can reach that attempt and nothing else."""

    ticket: Ticket
    attempts: GuardedAttempts
    queue: ScoringQueue
    limits: Limits


def _bearing(
    id: str,
    request: Request,
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_token)],
) -> Bearer:
    shared, ticket = request.app.state, Ticket(id, credentials.credentials if credentials else None)
    shared.gatekeeper.attempts.progress(ticket)  # so that a stranger's audio is never read
    return Bearer(ticket, shared.gatekeeper.attempts, shared.queue, shared.limits)


WithToken = Annotated[Bearer, Depends(_bearing)]
Authorised = Annotated[Caller, Depends(_authorised)]
