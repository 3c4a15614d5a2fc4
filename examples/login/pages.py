"""The page that each stage of a session sees."""

from pathlib import Path

from fastapi import Request, Response
from fastapi.templating import Jinja2Templates

_templates = Jinja2Templates(Path(__file__).parent / "templates")


def render(request: Request, name: str, error: str | None = None, **values: object) -> Response:
    values |= {"error": error, "earmark_url": request.app.state.voices.url}
    return _templates.TemplateResponse(request, f"{name}.html", values, 400 if error else 200)


def current_page(request: Request, error: str | None = None) -> Response:
    if not (session := request.app.state.sessions.find(request)):
        return render(request, "log_in", error)
    code, session.code_to_show = session.code_to_show, None
    return render(request, session.stage, error, username=session.account.username, code=code)
