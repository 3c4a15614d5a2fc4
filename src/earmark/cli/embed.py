"""`earmark embed`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli.output import report
from earmark.cli.progress import Cache, note_some, workers_with_bar
from earmark.outputs import check_outputs

app = typer.Typer()


@app.command()
def embed(
    audio: Annotated[list[str], typer.Argument(help="Recordings, or folders of them.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .npz, .ark or .scp file.")
    ],
    method: options.Method = None,
    model_file: options.ModelFile = None,
    channel: options.Channel = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    cache: Cache = None,
    as_json: options.Json = False,
) -> None:
    """Write unit embeddings, for NumPy or for Kaldi.

    A .npz file has the arrays 'embeddings' and 'paths'. A .scp file gets its .ark beside it.
    If a recording gives none, the rest are still written, and the exit code is 2.
    """
    from earmark.evaluation import embeddings
    from earmark.evaluation.embeddings.extraction import recording_paths
    from earmark.evaluation.embeddings.files import embedding_outputs
    from earmark.evaluation.embeddings.kaldi_files import require_kaldi_ids
    from earmark.presets import load_system

    check_outputs(embedding_outputs(output), inputs=audio)
    if output.suffix.lower() != ".npz":
        require_kaldi_ids(output, recording_paths(audio))
    system = load_system(method, model_file=model_file)
    with workers_with_bar(jobs, cluster) as workers:
        made = embeddings.embed(system, audio, channel=channel, workers=workers, cache=cache)
    if made.ids:
        embeddings.write_embeddings(made, output)
    note_some("Recordings with no embedding", made.failures)
    written = str(output) if made.ids else None
    document = {
        "output": written,
        "method": system.name,
        "embedded": len(made.ids),
        "failures": [asdict(failure) for failure in made.failures],
    }
    outcome = f"Wrote {len(made.ids):,} {system.name} embeddings to {output}."
    report(as_json, document, outcome if written else "Nothing was written.")
    if made.failures:
        raise typer.Exit(2)
