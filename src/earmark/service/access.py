"""Who is calling, and what their key allows."""

import hmac
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from earmark.service.limits import Limits
from earmark.service.metrics import Metrics
from earmark.service.problems import Problem
from earmark.service.queue import ScoringQueue
from earmark.store import Store
from earmark.store.keys import ApiKey, digest
from earmark.verifier import Verifier

_SUPPLIED = ApiKey("EARMARK_API_KEY", "admin")
_bearer = HTTPBearer(auto_error=False, description="A key from `earmark keys add`.")


@dataclass(frozen=True)
class Service:
    """What all requests share."""

    verifier: Verifier
    limits: Limits
    queue: ScoringQueue
    metrics: Metrics
    admin_key: str | None = field(repr=False)

    def find_key(self, token: str) -> ApiKey | None:
        if self.admin_key and hmac.compare_digest(digest(token), digest(self.admin_key)):
            return _SUPPLIED
        return self.verifier.store.keys.find(token)


@dataclass(frozen=True)
class Caller:
    """A route reaches the service through this alone, so none can lack its key check."""

    key: ApiKey
    service: Service

    @property
    def is_admin(self) -> bool:
        return self.key.allows("admin")

    @property
    def verifier(self) -> Verifier:
        return self.service.verifier

    @property
    def store(self) -> Store:
        return self.verifier.store

    def acting(self) -> AbstractContextManager[None]:
        return self.store.audit.acting(self.key.name)


@dataclass(frozen=True)
class _Needs:
    scope: str

    def __call__(
        self,
        request: Request,
        credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
    ) -> Caller:
        service: Service = request.app.state.service
        key = service.find_key(credentials.credentials) if credentials else None
        if key is None:
            detail = "send a valid key as 'Authorization: Bearer KEY'"
            raise Problem(401, "unauthorized", detail, headers={"WWW-Authenticate": "Bearer"})
        caller = Caller(key, service)
        if not key.allows(self.scope):
            with caller.acting():
                caller.store.audit.record(request.scope["route"].name, outcome="forbidden")
            raise Problem(403, "forbidden", f"this needs a key with the scope '{self.scope}'")
        request.state.is_admin = caller.is_admin
        return caller


AnyKey = Annotated[Caller, Depends(_Needs("prompt"))]
VerifyKey = Annotated[Caller, Depends(_Needs("verify"))]
AdminKey = Annotated[Caller, Depends(_Needs("admin"))]
