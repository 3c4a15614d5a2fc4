"""The two routes of voice: one opens an attempt for the session, and one acts on its result."""

import logging

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from .pages import current_page
from .sessions import Session, Stage
from .voices import Attempt, VoiceError, Voices

router = APIRouter(prefix="/voice")

_NOT_LEARNT = "That recording cannot be used. Say the digits exactly, with nobody else speaking."
_MESSAGES = {
    "not_accepted": "Your voice was not recognised. Try again, or use your recovery code.",
    "not_enrolled": "Your voice could not be enrolled. Try again, in a quiet place.",
    "already_enrolled": "This account has a voice already. Log in again.",
    "code_spent": "That recovery code has been used. Log in again.",
    "not_learnable": _NOT_LEARNT,
    "unusable_speech": _NOT_LEARNT,
    "locked": "There were too many failed attempts.",
    "too_many_prompts": "There were too many requests for digits.",
}

_log = logging.getLogger(__name__)


@router.post("/attempt")
async def open_attempt(request: Request) -> Response:
    """The name and the purpose come from the session, and never from the browser."""
    voices, session = request.app.state.voices, request.app.state.sessions.find(request)
    if not session or session.stage is Stage.LOGGED_IN:
        return JSONResponse({"message": "Your session has ended. Reload the page."}, 403)
    try:
        if session.stage is Stage.RECOVER:
            _require_unspent_code(session)
            await voices.unlock(session.account.voice)  # a locked name gets no attempt
        if session.stage is Stage.ENROL:
            attempt, token = await voices.open_enrolment()
        else:
            attempt, token = await voices.open_verification(session.account.voice)
    except VoiceError as error:
        return JSONResponse({"message": _message(error)}, 400)
    session.attempt = attempt
    return JSONResponse({"id": attempt.id, "token": token})


@router.post("/result")
async def use_result(request: Request) -> Response:
    """The browser says only that it is done. Even the attempt's id comes from the session."""
    voices, session = request.app.state.voices, request.app.state.sessions.find(request)
    if not session or not session.attempt:
        return current_page(request, "No recording is under way. Start again.")
    attempt, session.attempt = session.attempt, None  # taken before any wait, so it is used once
    conclude = {Stage.ENROL: _enrol, Stage.VERIFY: _verify, Stage.RECOVER: _recover}[session.stage]
    try:
        code = await conclude(voices, session, attempt)
    except VoiceError as error:
        return current_page(request, _message(error))
    logged_in = Session(session.account, Stage.LOGGED_IN, code_to_show=code)
    return request.app.state.sessions.begin(request, logged_in)


async def _enrol(voices: Voices, session: Session, attempt: Attempt) -> str:
    """The first recovery code."""
    if await voices.verdict(attempt) != "enrolled":
        raise VoiceError("not_enrolled")
    if session.account.voice:  # another session finished first
        raise VoiceError("already_enrolled")
    session.account.voice = attempt.name
    return session.account.new_recovery_code()


async def _verify(voices: Voices, session: Session, attempt: Attempt) -> None:
    if await voices.verdict(attempt) != "accept":
        raise VoiceError("not_accepted")


async def _recover(voices: Voices, session: Session, attempt: Attempt) -> str:
    """The next recovery code. The old one vouches for the speaker, whatever the verdict."""
    _require_unspent_code(session)
    session.account.recovery_hash = None  # before the wait, so that two sessions cannot share it
    try:
        await voices.learn(attempt)
    except VoiceError:
        session.account.recovery_hash = session.vouched_by
        raise
    return session.account.new_recovery_code()


def _require_unspent_code(session: Session) -> None:
    if session.vouched_by != session.account.recovery_hash:
        raise VoiceError("code_spent")


def _message(error: VoiceError) -> str:
    if error.code not in _MESSAGES:
        _log.error("The call to Earmark failed: %s", error.code)
        return "Voice cannot be checked now. Try again later."
    return _MESSAGES[error.code] + (f" Try again in {error.wait_s} s." if error.wait_s else "")
