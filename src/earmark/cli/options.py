"""Options that several commands take. A command declares `store: Store = None`, and so on."""

from typing import Annotated, Any

import typer


def _either_side(context: typer.Context, option: typer.CallbackParam, value: Any) -> Any:
    """Let a value typed before the command's name reach the command, ahead of its variable."""
    flag = option.opts[0]
    source = context.get_parameter_source(str(option.name))
    if source is not None and source.name == "COMMANDLINE":
        context.meta[flag] = value
    return context.meta.get(flag, value)


def _shared(flag: str, help: str, **settings: Any) -> Any:
    return typer.Option(flag, help=help, callback=_either_side, show_default=False, **settings)


Store = Annotated[
    str | None,
    _shared(
        "--store",
        "A SQLite file or a postgresql:// URL. By default, a file in your data folder.",
        metavar="PATH_OR_URL",
        envvar="EARMARK_STORE",
    ),
]
Method = Annotated[
    str | None,
    _shared(
        "--method",
        "campplus, resnet34, builtin, vq, sphericity, or a .onnx, .toml or saved file.",
        metavar="NAME",
        envvar="EARMARK_METHOD",
    ),
]
ModelFile = Annotated[
    str | None,
    _shared(
        "--model-file",
        "A local ONNX file for that method, in place of the hub's.",
        metavar="FILE",
        envvar="EARMARK_MODEL_FILE",
    ),
]
Far = Annotated[
    float,
    _shared(
        "--far",
        "The share of impostors' attempts that may be accepted. By default, 0.001.",
        metavar="RATE",
        envvar="EARMARK_FAR",
    ),
]
Json = Annotated[bool, _shared("--json", "Print one JSON object, and nothing else.")]
Channel = Annotated[
    int | None,
    typer.Option("--channel", metavar="N", min=1, help="The speaker's channel, counted from 1."),
]
Group = Annotated[
    str | None, typer.Option("--group", metavar="GROUP", help="Among this group's members alone.")
]
AnyVoice = Annotated[
    bool,
    typer.Option("--any-voice", help="For a call mixed to one channel: any of its voices will do."),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", metavar="N", min=1, help="Workers. By default, one for each core."),
]
Cluster = Annotated[
    str | None,
    typer.Option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
]

# The library's own default would load NumPy. A test holds the two equal.
DEFAULT_FAR = 0.001
