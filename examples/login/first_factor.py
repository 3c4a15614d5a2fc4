"""The routes that take a password or a recovery code. None of them logs anyone in."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from .pages import current_page, render
from .sessions import Session, Stage

router = APIRouter()

Text = Annotated[str, Form(max_length=200)]
_SHORTEST_PASSWORD = 8


@router.get("/sign-up")
async def sign_up_form(request: Request) -> Response:
    return render(request, "sign_up")


@router.post("/sign-up")
async def sign_up(request: Request, username: Text, password: Text) -> Response:
    if not username.strip() or len(password) < _SHORTEST_PASSWORD:
        rule = f"Give a username, and a password of at least {_SHORTEST_PASSWORD} characters."
        return render(request, "sign_up", rule)
    if not (account := await request.app.state.accounts.create(username.strip(), password)):
        return render(request, "sign_up", "That username is taken.")
    return request.app.state.sessions.begin(request, Session(account, Stage.ENROL))


@router.post("/log-in")
async def log_in(request: Request, username: Text, password: Text) -> Response:
    if not (account := await request.app.state.accounts.check(username.strip(), password)):
        return render(request, "log_in", "The username or the password is wrong.")
    stage = Stage.VERIFY if account.voice else Stage.ENROL  # a sign-up may have been left halfway
    return request.app.state.sessions.begin(request, Session(account, stage))


@router.post("/recover")
async def recover(request: Request, code: Text) -> Response:
    session = request.app.state.sessions.find(request)
    if not session or session.stage is not Stage.VERIFY:
        return current_page(request, "Give your password first.")
    if not (account := session.account).has_recovery_code(code):
        return current_page(request, "That recovery code is wrong.")
    vouched = Session(account, Stage.RECOVER, vouched_by=account.recovery_hash)
    return request.app.state.sessions.begin(request, vouched)


@router.post("/log-out")
async def log_out(request: Request) -> Response:
    return request.app.state.sessions.end(request)
