"""Sessions, in memory. The cookie holds a random id, which changes at every step forward."""

import secrets
import time
from dataclasses import dataclass
from enum import StrEnum, auto

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from .accounts import Account
from .voices import Attempt

_COOKIE = "login-session"
_HALFWAY_S = 10 * 60
_LOGGED_IN_S = 8 * 60 * 60


class Stage(StrEnum):
    """A session starts with a right password. All stages but the last still wait for a voice."""

    ENROL = auto()
    VERIFY = auto()
    RECOVER = auto()
    LOGGED_IN = auto()


@dataclass
class Session:
    account: Account
    stage: Stage
    attempt: Attempt | None = None
    vouched_by: bytes | None = None  # the hash of the recovery code that was given
    code_to_show: str | None = None
    expires: float = 0


class Sessions:
    def __init__(self, *, secure: bool) -> None:
        self._secure = secure
        self._by_id: dict[str, Session] = {}

    def find(self, request: Request) -> Session | None:
        session = self._by_id.get(request.cookies.get(_COOKIE, ""))
        return session if session and session.expires > time.time() else None

    def begin(self, request: Request, session: Session) -> Response:
        """Under a new id, so that an id planted or seen earlier gains nothing."""
        response, now = self.end(request), time.time()
        self._by_id = {key: each for key, each in self._by_id.items() if each.expires > now}
        session.expires = now + (_LOGGED_IN_S if session.stage is Stage.LOGGED_IN else _HALFWAY_S)
        self._by_id[new_id := secrets.token_urlsafe(32)] = session
        response.set_cookie(_COOKIE, new_id, httponly=True, samesite="lax", secure=self._secure)
        return response

    def end(self, request: Request) -> Response:
        self._by_id.pop(request.cookies.get(_COOKIE, ""), None)
        response = RedirectResponse("/", 303)
        response.delete_cookie(_COOKIE)
        return response
