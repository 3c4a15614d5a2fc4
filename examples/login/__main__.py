"""Run the example and an Earmark of its own, both on loopback. Nothing is kept afterwards."""

import argparse
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI

from earmark import EarmarkError, Verifier, service

from .app import create_app
from .voices import Keys, Voices


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.login", description=__doc__)
    parser.add_argument("--port", type=int, default=8001, help="0 takes any free one")
    port = parser.parse_args().port
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the store is erased
    try:
        with suppress(KeyboardInterrupt):
            run(port)
    except (EarmarkError, OSError) as error:
        parser.exit(1, f"{error}\n")


def run(port: int) -> None:
    with (
        socket.create_server(("127.0.0.1", port)) as app_socket,
        socket.create_server(("127.0.0.1", 0)) as earmark_socket,
        TemporaryDirectory() as folder,
        Verifier(Path(folder) / "voices.db") as verifier,
    ):
        origin, earmark_url = url_of(app_socket), url_of(earmark_socket)
        method = verifier.system.name
        keys = Keys(*(verifier.store.keys.add(f"login-{scope}", scope) for scope in Keys._fields))
        with (
            serving(service.create_app(verifier, origins=[origin]), earmark_socket),
            serving(create_app(origin, Voices(earmark_url, keys)), app_socket) as thread,
        ):
            print(f"Open {origin} (Earmark is at {earmark_url}, with {method}).", flush=True)
            while thread.is_alive():
                thread.join(1)  # without a timeout, Windows would not deliver Ctrl+C


def url_of(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def serving(app: FastAPI, listener: socket.socket) -> Iterator[threading.Thread]:
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield thread
    finally:
        server.should_exit = True
        thread.join()


if __name__ == "__main__":
    main()
