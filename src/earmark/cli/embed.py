"""`earmark embed`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli.output import report
from earmark.cli.progress import Cache, note_some, workers_with_bar
from earmark.errors import UsageError
from earmark.outputs import EMBEDDINGS, check_outputs, output_file

app = typer.Typer()


@app.command()
def embed(
    audio: Annotated[list[str], typer.Argument(help="Recordings, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.npz")],
    method: options.Method = None,
    model_file: options.ModelFile = None,
    channel: options.Channel = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    cache: Cache = None,
    as_json: options.Json = False,
) -> None:
    """Write unit embeddings to the arrays 'embeddings' and 'paths' of a NumPy file.

    If a recording gives none, the rest are still written, and the exit code is 2.
    """
    import numpy as np

    from earmark.evaluation import embeddings
    from earmark.presets import load_system

    if output.suffix.lower() != ".npz":
        raise UsageError(f"{output}: the output's name must end in .npz")
    check_outputs([(output, EMBEDDINGS)], inputs=audio)
    system = load_system(method, model_file=model_file)
    with workers_with_bar(jobs, cluster) as workers:
        made = embeddings.embed(system, audio, channel=channel, workers=workers, cache=cache)
    if made.paths:
        with output_file(output, EMBEDDINGS) as file:
            np.savez(
                file,
                embeddings=made.vectors,
                paths=made.paths,
                method=system.name,
                fingerprint=system.fingerprint,
            )
    note_some("Recordings with no embedding", made.failures)
    written = str(output) if made.paths else None
    document = {
        "output": written,
        "method": system.name,
        "embedded": len(made.paths),
        "failures": [asdict(failure) for failure in made.failures],
    }
    outcome = f"Wrote {len(made.paths):,} {system.name} embeddings to {output}."
    report(as_json, document, outcome if written else "Nothing was written.")
    if made.failures:
        raise typer.Exit(2)
