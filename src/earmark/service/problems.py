"""Every failure as problem+json (RFC 9457), with a stable `code`."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from math import ceil
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from earmark import errors
from earmark.access.scopes import disclosed_fault, is_admin
from earmark.store.keys import ApiKey

MEDIA_TYPE = "application/problem+json"
_RETRY_AFTER_S = 5
_SCHEMA = {
    "title": "Problem",
    "type": "object",
    "required": ["type", "title", "status", "detail", "code"],
    "properties": {
        "type": {"type": "string"},
        "title": {"type": "string"},
        "status": {"type": "integer"},
        "detail": {"type": "string", "description": "For people."},
        "code": {"type": "string", "description": "Stable, for programs."},
        "reason": {"type": "string", "description": "Why speech cannot be enrolled."},
    },
}
# The first that fits applies. Any other error is the service's own fault.
_CALLERS_FAULTS = (
    (errors.LimitError, 413, "over_limit"),
    (errors.AudioError, 422, "bad_audio"),
    (errors.UnusableSpeechError, 422, "unusable_speech"),
    (errors.UsageError, 422, "bad_request"),
    (errors.UnknownSpeakerError, 404, "unknown_speaker"),
    (errors.UnknownGroupError, 404, "unknown_group"),
    (errors.UnknownTakeError, 404, "unknown_take"),
    (errors.PromptError, 404, "unknown_prompt"),
    (errors.UnknownAttemptError, 404, "unknown_attempt"),
    (errors.AttemptOverError, 409, "attempt_over"),
    (errors.AttemptBusyError, 409, "attempt_busy"),
    (errors.NotLearnableError, 409, "not_learnable"),
    (errors.NameTakenError, 409, "name_taken"),
    (errors.ForbiddenError, 403, "forbidden"),
    (errors.LockedError, 429, "locked"),
    (errors.QuotaError, 429, "over_quota"),
    (errors.PromptLimitError, 429, "too_many_prompts"),
    (errors.MissingExtraError, 501, "not_installed"),
)

_log = logging.getLogger("earmark")


class Problem(Exception):
    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        *,
        wait_s: float = 0,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self.status = status
        self.headers = {**(headers or {}), **({"Retry-After": str(ceil(wait_s))} if wait_s else {})}
        title = HTTPStatus(status).phrase
        self.body: dict[str, object] = {"type": "about:blank", "title": title, "status": status}
        self.body |= {"detail": detail, "code": code}

    def response(self) -> JSONResponse:
        return JSONResponse(self.body, self.status, self.headers, MEDIA_TYPE)


def documented() -> dict[int | str, dict[str, Any]]:
    """The OpenAPI entries of a route's failures."""
    content = {MEDIA_TYPE: {"schema": _SCHEMA}}
    return {
        "4XX": {"description": "Refused. A 429 comes with Retry-After.", "content": content},
        "503": {"description": "Busy, or the store is down. See Retry-After.", "content": content},
    }


def answer_with_problems(app: FastAPI) -> None:
    for kind in (Problem, errors.EarmarkError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> JSONResponse:
    return as_problem(error, getattr(request.state, "key", None)).response()


def as_problem(error: Exception, key: ApiKey | None) -> Problem:
    match error:
        case Problem():
            return error
        case RequestValidationError():
            faults = (f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
            return Problem(422, "bad_request", "; ".join(faults))
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            return Problem(error.status_code, code, error.detail, headers=error.headers)
        case errors.AuthenticationError():
            detail = f"{error}; send one as 'Authorization: Bearer ...'"
            return Problem(401, "unauthorized", detail, headers={"WWW-Authenticate": "Bearer"})
        case errors.EarmarkError():
            return _from_library(error, key)
    return Problem(500, "unexpected", "an unexpected error; the service's log has it")


def _from_library(error: errors.EarmarkError, key: ApiKey | None) -> Problem:
    for kind, status, code in _CALLERS_FAULTS:
        if isinstance(error, kind):
            problem = Problem(status, code, str(error), wait_s=getattr(error, "wait_s", 0))
            if isinstance(error, errors.UnusableSpeechError):
                problem.body["reason"] = error.reason
            return problem
    _log.error("%s", error)
    if is_admin(key) and isinstance(error, errors.MismatchError):
        return Problem(409, "method_mismatch", str(error))
    return Problem(503, "unavailable", disclosed_fault(key, error), wait_s=_RETRY_AFTER_S)
