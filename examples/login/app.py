"""The application, and what confines its pages."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles

from . import first_factor, second_factor
from .accounts import Accounts
from .pages import current_page
from .sessions import Sessions
from .voices import Voices


def create_app(origin: str, voices: Voices) -> FastAPI:
    """`origin` is where browsers find this application. Earmark must allow it."""
    headers = {
        "Content-Security-Policy": (
            f"default-src 'none'; script-src 'self' {voices.url}/static/; style-src 'self'; "
            f"connect-src 'self' {voices.url}/v1/attempts/; img-src data:; form-action 'self'; "
            "base-uri 'none'; frame-ancestors 'none'"
        ),
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
    }

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await voices.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.voices, app.state.accounts = voices, Accounts()
    app.state.sessions = Sessions(secure=origin.startswith("https:"))

    @app.middleware("http")
    async def confine(
        request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        # Browsers name the origin of every POST, so no other site can forge one.
        if request.method == "POST" and request.headers.get("Origin") != origin:
            return PlainTextResponse(f"Open this application at {origin}", 403)
        response = await proceed(request)
        response.headers.update(headers)
        return response

    @app.get("/")
    async def home(request: Request) -> Response:
        return current_page(request)

    app.include_router(first_factor.router)
    app.include_router(second_factor.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    return app
