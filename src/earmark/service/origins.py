"""What pages of other origins may reach: an attempt, by its token, and the web component."""

import re
from collections.abc import Iterable, Sequence

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from earmark.errors import UsageError

_SHARED = re.compile(r"/v1/attempts/[^/]+/(progress|audio|finish)|/static/[^/]+\.js")
_ORIGIN = re.compile(r"https?://[\w.:\[\]-]+", re.ASCII)
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")


def canonical_origins(origins: Iterable[str]) -> list[str]:
    """As browsers send them."""
    typed = [each.strip().lower().removesuffix("/") for each in origins]
    if odd := next((each for each in typed if not _ORIGIN.fullmatch(each)), None):
        raise UsageError(
            f"an origin is a scheme and a host, such as https://example.com, not {odd!r}"
        )
    return [_DEFAULT_PORT.sub(r"\1\2", each) for each in typed]


def may_connect(headers: Headers, origins: Sequence[str]) -> bool:
    """For a WebSocket, which browsers let any page open. Only browsers send an origin."""
    origin = headers.get("origin")
    return origin is None or origin in origins or origin.partition("://")[2] == headers.get("host")


class CrossOrigin:
    """Routes that take a key are left out, so that no key is ever put in a page."""

    def __init__(self, app: ASGIApp, origins: Sequence[str]) -> None:
        self._app = app
        self._shared = CORSMiddleware(
            app, origins, ["GET", "POST"], ["Authorization"], expose_headers=["Retry-After"]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        await (self._shared if _SHARED.fullmatch(path) else self._app)(scope, receive, send)
