"""Commands that look after a store."""

import os
import sys
from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli.arguments import Name, sources
from earmark.cli.output import counted, lock, note, report, say, table, when
from earmark.cli.stores import creating_store, existing_store
from earmark.errors import UsageError

app = typer.Typer()


@app.command("list")
def list_speakers(
    search: Annotated[
        str, typer.Option(metavar="TEXT", help="Parts of a name, whatever the case or accents.")
    ] = "",
    locked: Annotated[
        bool, typer.Option("--locked", help="Only those whom the service has locked.")
    ] = False,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Show who is enrolled, and with which method."""
    with existing_store(store) as voices:
        speakers = voices.speakers(search=search, locked=locked or None)
    if as_json or not speakers:
        document = {"speakers": [each.to_dict() for each in speakers]}
        nobody = "Nobody matches" if search or locked else "Nobody is enrolled"
        report(as_json, document, f"{nobody} in {voices.store.database.label}.")
        return
    rows = [
        (
            each.name,
            each.method,
            f"{each.speech_seconds:.1f} s",
            when(each.updated),
            when(each.expires),
            lock(each.locked_seconds),
        )
        for each in speakers
    ]
    say(*table([("NAME", "METHOD", "SPEECH", "UPDATED", "EXPIRES", "LOCKED"), *rows]))
    note(f"{counted(len(speakers), 'speaker')}.")


@app.command()
def delete(
    name: Name,
    take: Annotated[
        str | None, typer.Option(metavar="ID", help="Undo just this take, which 'info' lists.")
    ] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Erase a voiceprint for good."""
    with existing_store(store) as voices:
        voices.delete(name, take=take)
    if take is None:
        report(as_json, {"deleted": name}, f"Deleted {name}.")
    else:
        report(as_json, {"name": name, "deleted_take": take}, f"Deleted take {take} of {name}.")


@app.command()
def export(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Or - for standard output.")],
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Write all voiceprints to a file, to back up or move a store."""
    if file == "-" and as_json:
        raise UsageError("standard output cannot take both the export and --json")
    with existing_store(store) as voices:
        if file == "-":
            voices.export(sys.stdout.buffer)
            sys.stdout.flush()
            return
        count = voices.export(file)
    document = {"exported": count, "file": file}
    report(as_json, document, f"Exported {counted(count, 'speaker')} to {file}.")


@app.command("import")
def import_(
    file: Annotated[str, typer.Argument(metavar="FILE", help="An export; - for standard input.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite speakers who are already enrolled.")
    ] = False,
    store: options.Store = None,
    model_file: options.ModelFile = None,
    as_json: options.Json = False,
) -> None:
    """Read an export into the store: all of it, or nothing.

    An export encrypted under another key than EARMARK_KEY needs that key in EARMARK_IMPORT_KEY.
    """

    key = os.environ.get("EARMARK_IMPORT_KEY")
    with creating_store(store, model_file=model_file) as voices:
        count = voices.import_(*sources([file]), replace=replace, key=key)
    report(as_json, {"imported": count}, f"Imported {counted(count, 'speaker')}.")
