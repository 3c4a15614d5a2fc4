"""Groups of speakers, and names that share a voice."""

from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli.output import counted, report, table
from earmark.cli.stores import existing_store

app = typer.Typer()
groups = typer.Typer(help="List groups, such as watchlists and households, and change them.")
app.add_typer(groups, name="groups")

_Group = Annotated[str, typer.Argument(metavar="GROUP")]
_Names = Annotated[list[str], typer.Argument(metavar="NAME...", help="Enrolled speakers.")]


@groups.callback(invoke_without_command=True)
def _list_by_default(
    context: typer.Context, store: options.Store = None, as_json: options.Json = False
) -> None:
    if context.invoked_subcommand is None:
        list_groups(None, store, as_json)


@groups.command("list")
def list_groups(
    group: Annotated[str | None, typer.Argument(metavar="[GROUP]")] = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Show the groups, or the members of one."""
    with existing_store(store) as voices:
        if group is not None:
            members = voices.members(group)
            report(as_json, {"group": group, "members": members}, *members)
            return
        sizes = voices.groups()
    lines = table([("GROUP", "MEMBERS"), *sizes.items()]) if sizes else ["There are no groups."]
    report(as_json, {"groups": sizes}, *lines)


@groups.command()
def add(
    group: _Group, names: _Names, store: options.Store = None, as_json: options.Json = False
) -> None:
    """Put speakers in a group, which its first member makes."""
    with existing_store(store) as voices:
        voices.add_to_group(group, *names)
    line = f"Put {counted(len(set(names)), 'speaker')} in {group}."
    report(as_json, {"group": group, "added": names}, line)


@groups.command()
def remove(
    group: _Group, names: _Names, store: options.Store = None, as_json: options.Json = False
) -> None:
    """Take speakers out of a group. They stay enrolled."""
    with existing_store(store) as voices:
        voices.remove_from_group(group, *names)
    line = f"Took {counted(len(set(names)), 'speaker')} out of {group}."
    report(as_json, {"group": group, "removed": names}, line)


@app.command()
def duplicates(
    group: options.Group = None,
    store: options.Store = None,
    method: options.Method = None,
    model_file: options.ModelFile = None,
    as_json: options.Json = False,
) -> None:
    """List names that are probably one voice."""
    with existing_store(store, method=method, model_file=model_file) as voices:
        pairs = voices.duplicates(group=group)
    rows = [(*pair.names, f"{pair.llr:+.1f}", f"{pair.score:.3f}") for pair in pairs]
    lines = table([("NAME", "SOUNDS LIKE", "LLR", "SCORE"), *rows])
    document = {"duplicates": [pair.to_dict() for pair in pairs]}
    report(as_json, document, *lines if pairs else ["No two names were found to share a voice."])
