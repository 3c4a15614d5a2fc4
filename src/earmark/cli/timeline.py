"""`earmark timeline`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from earmark.cli import options
from earmark.cli.arguments import Recording, sources
from earmark.cli.output import report, table, visible
from earmark.cli.progress import progress_bar
from earmark.cli.stores import existing_store
from earmark.errors import NoStoreError
from earmark.outputs import PICTURES, RTTM, check_outputs, output_file, report_kind

if TYPE_CHECKING:
    from earmark.speech import Turn
    from earmark.turns import Timeline

app = typer.Typer()


@app.command()
def timeline(
    audio: Recording,
    rttm: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the turns in NIST's RTTM format.")
    ] = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the turns, as .html or .png.")
    ] = None,
    group: options.Group = None,
    channel: options.Channel = None,
    store: options.Store = None,
    method: options.Method = None,
    model_file: options.ModelFile = None,
    far: options.Far = options.DEFAULT_FAR,
    as_json: options.Json = False,
) -> None:
    """Who speaks when? Those who are enrolled get their names."""
    from earmark import verifier

    outputs = [(rttm, RTTM)] if rttm else []
    outputs += [(picture, report_kind(picture, PICTURES))] if picture else []
    check_outputs(outputs, inputs=[audio, store, method, model_file])
    system: dict[str, Any] = {"method": method, "model_file": model_file}
    with progress_bar() as progress:
        try:
            with existing_store(store, far=far, **system) as voices:
                found = voices.timeline(
                    *sources([audio]), group=group, channel=channel, progress=progress
                )
        except NoStoreError:
            if store is not None or group is not None:  # only the default store may be absent
                raise
            found = verifier.timeline(
                *sources([audio]), channel=channel, progress=progress, **system
            )
    recording = Path(visible("recording" if audio == "-" else audio))
    for path, kind in outputs:
        with output_file(path, kind) as file:
            file.write(
                found.to_rttm(recording.stem).encode()
                if kind is RTTM
                else _drawn(found, path, recording.name)
            )
    report(as_json, found.to_dict(), *turn_lines(found.turns) or ["No speech was heard."])


def turn_lines(turns: "Sequence[Turn] | None") -> list[str]:
    if not turns:
        return []
    from earmark.turns.timeline import clock

    rows = [(clock(t.start_s), clock(t.end_s), t.voice, t.name or "") for t in turns]
    return table([("FROM", "TO", "VOICE", "NAME"), *rows])


def _drawn(found: "Timeline", path: Path, title: str) -> bytes:
    from earmark.turns.picture import page, plot

    return plot(found, "png", title) if path.suffix.lower() == ".png" else page(found, title)
