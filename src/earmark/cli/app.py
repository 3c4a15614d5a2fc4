"""The tree of commands."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from earmark.cli import (
    calibrate,
    decisions,
    demo,
    embed,
    enroll,
    evaluate,
    groups,
    info,
    inspect,
    metrics,
    options,
    reproduce,
    score,
    service,
    speakers,
    timeline,
)

_GROUPS = (
    demo,
    enroll,
    decisions,
    timeline,
    inspect,
    speakers,
    groups,
    info,
    embed,
    score,
    evaluate,
    metrics,
    calibrate,
    reproduce,
    service,
)
# Most of their time goes on starting and ending.
_BRIEF = ("verify", "compare", "prompt", "inspect", "delete")

# Plain help: Rich's takes longer to load than the rest of `--help` together.
app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit codes: 0 accept or success, 1 reject, 2 error, 3 retry.",
)
for _group in _GROUPS:
    app.add_typer(_group.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"earmark {version('earmark')}")
        raise typer.Exit


@app.callback()
def earmark(
    context: typer.Context,
    store: options.Store = None,
    method: options.Method = None,
    model_file: options.ModelFile = None,
    far: options.Far = options.DEFAULT_FAR,
    as_json: options.Json = False,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Speaker verification: is this the person they claim to be? Start with 'earmark demo'."""
    if context.invoked_subcommand in _BRIEF:
        context.with_resource(_without_collections())


@contextmanager
def _without_collections() -> Iterator[None]:
    """Looking for cycles among the libraries' objects, as they load and at exit, finds nothing."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def build_command() -> Any:
    root = typer.main.get_command(app)
    _allow(root, [option for option in root.params if not option.is_eager])
    return root


def _allow(command: Any, shared: list[Any]) -> None:
    """Have every command take the shared options, so that one set of them serves a whole script."""
    taken = {flag for option in command.params for flag in option.opts}
    for option in shared:
        if option.opts[0] not in taken:
            unused = copy(option)
            unused.name, unused.hidden, unused.expose_value = f"_{option.name}", True, False
            command.params.append(unused)
    if isinstance(command, TyperGroup):
        for subcommand in command.commands.values():
            _allow(subcommand, shared)
