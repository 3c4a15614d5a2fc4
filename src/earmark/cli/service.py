"""Running the service, and looking after its store."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli import options
from earmark.cli.output import note, report, table
from earmark.cli.stores import creating_store, existing_store
from earmark.errors import UsageError

if TYPE_CHECKING:
    from earmark.access import Gatekeeper
    from earmark.store.keys import ApiKey

app = typer.Typer()
keys = typer.Typer(help="Add, list and revoke the service's keys.")
app.add_typer(keys, name="keys")

_KeyName = Annotated[str, typer.Argument(metavar="NAME", help="Its name in the audit trail.")]
_SHOWN_ONCE = "It is shown only this once."


def _limit(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(min=1, metavar="N", help=help)
    return option


def _pem(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(exists=True, metavar="FILE", help=help)
    return option


@app.command()
def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    tls_cert: Annotated[Path | None, _pem("Serve HTTPS with this PEM certificate.")] = None,
    tls_key: Annotated[Path | None, _pem("The certificate's private key.")] = None,
    max_upload_mib: Annotated[int, _limit("The largest request.")] = 32,
    max_seconds: Annotated[int, _limit("The longest recording.")] = 300,
    max_queue: Annotated[int, _limit("Requests with audio in hand at once.")] = 64,
    identify_per_minute: Annotated[int, _limit("Identifications for each key.")] = 30,
    max_streams: Annotated[int, _limit("WebSockets open at once.")] = 128,
    origins: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-origin",
            metavar="URL",
            help="Its pages may speak to attempts. May be repeated.",
        ),
    ] = None,
    jobs: options.Jobs = None,
    store: options.Store = None,
    method: options.Method = None,
    model_file: options.ModelFile = None,
    far: options.Far = options.DEFAULT_FAR,
    as_json: options.Json = False,
) -> None:
    """Serve the HTTP API and its web page."""
    from earmark.service import Limits, create_app
    from earmark.service.server import Server

    limits = Limits(
        upload_bytes=max_upload_mib << 20,
        audio_seconds=max_seconds,
        queue=max_queue,
        identifications_per_minute=identify_per_minute,
        workers=jobs,
        streams=max_streams,
    )
    supplied = os.environ.get("EARMARK_API_KEY", "").strip()
    with creating_store(store, method=method, model_file=model_file, far=far) as verifier:
        system = verifier.system
        application = create_app(verifier, limits=limits, admin_key=supplied, origins=origins or ())
        server = Server(application, host, port, tls_cert, tls_key)
        made = None if supplied else application.state.gatekeeper.add_first_key(_own_key())
        if system.calibration is None:
            note(
                f"{system.name} has no calibration, so its verdicts need a store of many speakers."
            )
        if server.is_exposed:
            note("Keys and voices will cross the network in the clear: use --tls-cert, or a proxy.")
        lines = [f"Earmark is at {server.url} (API: /docs). New speakers get {system.name}."]
        lines += [f"Admin key: {made}", _SHOWN_ONCE] if made else []
        report(as_json, {"url": server.url, "method": system.name, "admin_key": made}, *lines)
        server.run()


@keys.callback(invoke_without_command=True)
def _list_by_default(
    context: typer.Context, store: options.Store = None, as_json: options.Json = False
) -> None:
    if context.invoked_subcommand is None:
        list_keys(store, as_json)


@keys.command("add")
def add_key(
    name: _KeyName,
    scope: Annotated[
        str,
        typer.Option(
            metavar="SCOPE",
            help="prompt (a door or kiosk), verify, enroll (new names only), or admin.",
        ),
    ] = "verify",
    groups: Annotated[
        list[str] | None,
        typer.Option("--group", metavar="GROUP", help="It searches only these. May be repeated."),
    ] = None,
    likeliest: Annotated[
        bool, typer.Option("--likeliest", help="It learns the likeliest name, accepted or not.")
    ] = False,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Make a key, and show it once."""
    with _as_admin(store) as (gatekeeper, admin):
        key = gatekeeper.add_key(admin, name, scope, groups=groups or (), likeliest=likeliest)
    report(as_json, {"name": name, "scope": scope, "key": key}, key)
    note(f"A key with the scope '{scope}'. {_SHOWN_ONCE}")


@keys.command("list")
def list_keys(store: options.Store = None, as_json: options.Json = False) -> None:
    """Show the keys' names and scopes."""
    with _as_admin(store) as (gatekeeper, admin):
        found = gatekeeper.keys(admin)
    rows = [
        (key.name, key.scope, _when(key.created), _when(key.revoked), key.grants) for key in found
    ]
    lines = table([("name", "scope", "created", "revoked", "grants"), *rows])
    report(as_json, {"keys": [key.to_dict() for key in found]}, *lines)


@keys.command("revoke")
def revoke_key(name: _KeyName, store: options.Store = None, as_json: options.Json = False) -> None:
    """End a key at once, on every replica."""
    with _as_admin(store) as (gatekeeper, admin):
        gatekeeper.revoke_key(admin, name)
    report(as_json, {"revoked": name}, f"Revoked {name}.")


@app.command()
def unlock(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """End a name's lockout in the service."""
    from earmark.store.names import canonical_name

    with _as_admin(store) as (gatekeeper, admin):
        was_locked = gatekeeper.unlock(admin, name := canonical_name(name))
    line = f"Unlocked {name}." if was_locked else f"There was no lock on {name}."
    report(as_json, {"name": name, "unlocked": was_locked}, line)


@app.command()
def audit(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="One speaker's.")] = None,
    limit: Annotated[int, _limit("How many of the newest events.")] = 50,
    keep_days: Annotated[int | None, _limit("First erase everyone's older events.")] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Show who did what in the service."""
    from earmark.store.names import canonical_name

    if name is not None and keep_days:
        raise UsageError("--keep-days applies to the whole trail, so give no name with it")
    with _as_admin(store) as (gatekeeper, admin):
        if keep_days:
            gatekeeper.erase_events(admin, before=datetime.now(UTC) - timedelta(days=keep_days))
        events = gatekeeper.events(admin, name=name and canonical_name(name), limit=limit)
    rows = [
        (
            _when(each.time),
            each.actor,
            each.action,
            each.name or "",
            each.outcome,
            each.reason or "",
        )
        for each in reversed(events)
    ]
    lines = table([("time", "who", "action", "name", "outcome", "reason"), *rows])
    report(as_json, {"events": [each.to_dict() for each in events]}, *lines)


@app.command()
def rotate_key(
    decrypt: Annotated[bool, typer.Option("--decrypt", help="Remove the encryption.")] = False,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Encrypt the voiceprints under EARMARK_NEW_KEY, in place of EARMARK_KEY."""
    new_key = os.environ.get("EARMARK_NEW_KEY") or None
    if decrypt == bool(new_key):
        raise UsageError("either set EARMARK_NEW_KEY, or give --decrypt")
    with _as_admin(store) as (gatekeeper, admin):
        count = gatekeeper.rotate_key(admin, new_key)
    then = "Unset EARMARK_KEY" if decrypt else "Set EARMARK_KEY to the new key"
    line = f"Rewrote {count} voiceprints. {then}, and restart the service."
    report(as_json, {"voiceprints": count, "encrypted": not decrypt}, line)


@contextmanager
def _as_admin(location: str | None) -> Iterator[tuple["Gatekeeper", "ApiKey"]]:
    from earmark.access import Gatekeeper

    with existing_store(location) as verifier:
        yield Gatekeeper(verifier), _own_key()


def _own_key() -> "ApiKey":
    """Whoever can open the store can do anything to it."""
    from earmark.store.audit import COMMAND_LINE
    from earmark.store.keys import ApiKey

    return ApiKey(COMMAND_LINE, "admin")


def _when(time: datetime | None) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M:%S}" if time else ""
