"""Commands that end in a verdict, and the prompt that may come before one."""

from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from earmark.cli import options
from earmark.cli.arguments import Name, Recording, sources
from earmark.cli.attempts import decide_attempt
from earmark.cli.output import report, table
from earmark.cli.stores import existing_store
from earmark.cli.timeline import turn_lines
from earmark.errors import UsageError

if TYPE_CHECKING:
    from earmark.decision.verdict import Decision
    from earmark.verifier import Identification

app = typer.Typer()

_EXIT_CODES = {"accept": 0, "reject": 1, "retry": 3}


class _NoHelpAmongArguments(TyperCommand):
    """Help exits with 0, as `accept` does: so whoever claims the name `-h` must not get it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if len(args) > 1:
            ctx.help_option_names = []
        return super().parse_args(ctx, args)


@app.command(cls=_NoHelpAmongArguments)
def verify(
    name: Name,
    audio: Annotated[
        list[str],
        typer.Argument(metavar="AUDIO...", help="Several are one attempt; - is standard input."),
    ],
    raw: Annotated[
        str | None,
        typer.Option(metavar="ENCODING:RATE", help="A live stream of bare samples, as mulaw:8000."),
    ] = None,
    prompt: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Also require the digits of this 'earmark prompt'."),
    ] = None,
    any_voice: options.AnyVoice = False,
    channel: options.Channel = None,
    store: options.Store = None,
    method: options.Method = None,
    model_file: options.ModelFile = None,
    far: options.Far = options.DEFAULT_FAR,
    as_json: options.Json = False,
) -> None:
    """Is this the person they claim to be?"""
    is_attempt = len(audio) > 1 or raw is not None
    if is_attempt and (prompt is not None or any_voice):
        raise UsageError("--prompt and --any-voice take one recording, and no --raw")
    with existing_store(store, method=method, model_file=model_file, far=far) as voices:
        if is_attempt:
            decision = decide_attempt(voices, name, sources(audio), raw, channel)
        else:
            decision = voices.verify(
                name, *sources(audio), prompt=prompt, channel=channel, any_voice=any_voice
            )
    _conclude(decision, as_json, headline(decision), evidence(decision))


@app.command()
def identify(
    audio: Recording,
    top: Annotated[int, typer.Option(metavar="N", help="How many candidates to show.")] = 5,
    group: options.Group = None,
    any_voice: options.AnyVoice = False,
    channel: options.Channel = None,
    store: options.Store = None,
    method: options.Method = None,
    model_file: options.ModelFile = None,
    far: options.Far = options.DEFAULT_FAR,
    as_json: options.Json = False,
) -> None:
    """Who is this, among the enrolled?"""
    with existing_store(store, method=method, model_file=model_file, far=far) as voices:
        found = voices.identify(
            *sources([audio]), top=top, group=group, channel=channel, any_voice=any_voice
        )
    rows = [(c.name, f"{c.llr:+.1f}", f"{c.score:.3f}", c.method) for c in found.candidates]
    ranking = table([("NAME", "LLR", "SCORE", "METHOD"), *rows]) if rows else []
    if found.likeliest and not found:
        guess = f"{found.likeliest} ({found.likeliest_probability:.0%})"
        ranking.insert(0, f"If the speaker is enrolled, the likeliest is {guess}.")
    _conclude(found, as_json, f"accept: {found.name}" if found else headline(found), *ranking)


@app.command(cls=_NoHelpAmongArguments)
def compare(
    reference: Recording,
    probe: Recording,
    channel: options.Channel = None,
    method: options.Method = None,
    model_file: options.ModelFile = None,
    far: options.Far = options.DEFAULT_FAR,
    as_json: options.Json = False,
) -> None:
    """Are two recordings of one person? Needs no store."""
    from earmark import verifier

    decision = verifier.compare(
        *sources([reference, probe]), method=method, model_file=model_file, far=far, channel=channel
    )
    _conclude(decision, as_json, headline(decision), evidence(decision))


@app.command("prompt")
def new_prompt(name: Name, store: options.Store = None, as_json: options.Json = False) -> None:
    """Get digits for a person to say, valid once and for a minute."""
    with existing_store(store) as voices:
        prompt = voices.prompt(name)
    report(
        as_json,
        prompt.to_dict(),
        f"Say: {' '.join(prompt.digits)}",
        f"Then, within a minute, verify the recording with --prompt {prompt.id}",
    )


def headline(outcome: "Decision | Identification") -> str:
    return f"{outcome.verdict} ({outcome.reason}){f': {outcome.advice}' if outcome.advice else ''}"


def evidence(decision: "Decision") -> str:
    heard = f"{decision.speech_seconds:.1f} s of speech, {decision.method}"
    if decision.score is None:
        return heard
    return f"llr {decision.llr:+.1f}, score {decision.score:.3f}, {heard}"


def _conclude(outcome: "Decision | Identification", as_json: bool, *lines: str) -> NoReturn:
    report(as_json, outcome.to_dict(), *lines, *turn_lines(outcome.turns))
    raise typer.Exit(_EXIT_CODES[outcome.verdict])
