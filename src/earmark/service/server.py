"""Listening, with or without TLS."""

import ipaddress
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from earmark.errors import UsageError
from earmark.service.limits import MAX_MESSAGE_BYTES

_GRACE_S = 30


class Server:
    """All that can go wrong does so on construction, before anything is announced."""

    def __init__(
        self, app: FastAPI, host: str, port: int, certificate: Path | None, key: Path | None
    ) -> None:
        if key and not certificate:
            raise UsageError("--tls-key needs --tls-cert")
        # No access log: paths hold names, and the audit trail has the rest.
        self._config = uvicorn.Config(
            app,
            ssl_certfile=certificate,
            ssl_keyfile=key,
            log_level="warning",
            access_log=False,
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,  # audio hardly shrinks
            server_header=False,
            timeout_graceful_shutdown=_GRACE_S,
        )
        try:
            self._config.load()
        except OSError as error:
            raise UsageError(
                f"{certificate}: not a PEM certificate with its key ({error})"
            ) from None
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family)
        except OSError as error:
            raise UsageError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
        # Connections inherit it. Without it, each answer waits 40 ms for a delayed ACK.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = self._socket.getsockname()[:2]
        self.is_exposed = not certificate and not ipaddress.ip_address(address).is_loopback
        place = f"[{host}]" if ":" in host else host
        self.url = f"{'https' if certificate else 'http'}://{place}:{port}"

    def run(self) -> None:
        with suppress(KeyboardInterrupt):  # the usual way to stop; requests in hand have finished
            uvicorn.Server(self._config).run([self._socket])
