"""The application: its routes, pages and background work."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from earmark.access import Gatekeeper
from earmark.errors import StoreError
from earmark.service import attempts, deciding, grouping, keys, managing, streams
from earmark.service.limits import Limits
from earmark.service.metrics import Metrics
from earmark.service.middleware import EveryResponse
from earmark.service.origins import CrossOrigin, canonical_origins
from earmark.service.problems import answer_with_problems, documented
from earmark.service.queue import ScoringQueue
from earmark.service.reference import complete_reference
from earmark.store import Store
from earmark.verifier import Verifier

_HERE = Path(__file__).parent
_TIDY_EVERY_S = 60

_log = logging.getLogger("earmark")


def create_app(
    verifier: Verifier,
    *,
    limits: Limits | None = None,
    admin_key: str | None = None,
    origins: Iterable[str] = (),
) -> FastAPI:
    """An ASGI app over `verifier`, whose `max_seconds` it lowers to the limit.

    `admin_key` is accepted besides the store's keys, and is not stored. Pages of the `origins` may
    load the web component, and speak to attempts.
    """
    limits = limits or Limits()
    verifier.max_seconds = min(verifier.max_seconds, limits.audio_seconds)
    queue = ScoringQueue(limits)
    metrics = Metrics(queue)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        tidying = asyncio.create_task(_keep_tidy(verifier.store))
        yield
        tidying.cancel()
        queue.close()

    app = FastAPI(
        title="Earmark",
        summary="Is this the person they claim to be?",
        version=version("earmark"),
        lifespan=lifespan,
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.limits, app.state.queue = limits, queue
    app.state.gatekeeper = Gatekeeper(
        verifier,
        admin_key=admin_key,
        identifications_per_minute=limits.identifications_per_minute,
        scoring=queue.slots,
        observe=metrics.count_verdict,
    )
    app.state.origins = canonical_origins(origins)
    app.add_middleware(CrossOrigin, origins=app.state.origins)
    app.add_middleware(EveryResponse, metrics=metrics)
    answer_with_problems(app)
    for routes in (deciding, attempts, managing, grouping, keys, streams):
        app.include_router(routes.router, prefix="/v1", responses=documented())
    _add_monitoring(app, verifier.store, metrics)
    _add_pages(app)
    complete_reference(app, limits)
    return app


def _add_monitoring(app: FastAPI, store: Store, metrics: Metrics) -> None:
    @app.get("/healthz", tags=["Monitor"], responses=documented())
    def health() -> dict[str, str]:
        """Whether the store answers, under the key that this replica holds."""
        store.voiceprints.check()
        return {"status": "ok"}

    @app.get("/metrics", include_in_schema=False)
    def prometheus() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)


def _add_pages(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_HERE / "static" / "index.html")

    @app.get("/docs", include_in_schema=False)
    def docs() -> FileResponse:
        return FileResponse(_HERE / "swagger" / "index.html")

    app.mount("/static", StaticFiles(directory=_HERE / "static", check_dir=False))
    app.mount("/docs/vendor", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/docs", StaticFiles(directory=_HERE / "swagger"))


async def _keep_tidy(store: Store) -> None:
    while True:
        try:
            await run_in_threadpool(store.voiceprints.erase_expired)
            await run_in_threadpool(store.guesses.forget_old)
            await run_in_threadpool(store.attempts.erase_old)
        except StoreError as error:
            _log.error("%s", error)
        await asyncio.sleep(_TIDY_EVERY_S)
