"""`earmark calibrate`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from earmark.cli import options
from earmark.cli.metrics import print_summaries
from earmark.cli.output import print_json, say
from earmark.cli.progress import note_some, workers_with_bar
from earmark.cli.stores import creating_store
from earmark.outputs import SAVED_SYSTEM, check_outputs

app = typer.Typer()


Source = Annotated[
    Path, typer.Argument(metavar="LIST_OR_FOLDER", help="A list, or a folder of speakers.")
]
Output = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The saved system. By default, METHOD-calibrated.system."),
]
Norm = Annotated[
    Literal["none", "z", "t", "s", "as"] | None,
    typer.Option(
        help="Of scores. By default, none for embeddings and adaptive S-norm for the rest."
    ),
]


@app.command()
def calibrate(
    context: typer.Context,
    source: Source,
    output: Output = None,
    store: options.Store = None,
    method: options.Method = None,
    model_file: options.ModelFile = None,
    far: options.Far = options.DEFAULT_FAR,
    normalisation: Norm = None,
    channel: options.Channel = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Fit thresholds to your own recordings. With --store, apply them to it."""
    from earmark.evaluation import calibrate as fitting
    from earmark.evaluation.readers import read_corpus
    from earmark.evaluation.summary import summarise
    from earmark.presets import open_system, save_system

    # A variable left in the environment must not change the thresholds of a store in use.
    store = store if "--store" in context.meta else None
    corpus = read_corpus(source, channel=channel)
    system = open_system(method, model_file)
    output = output or Path(f"{Path(system.name).name}-calibrated.system")
    check_outputs([(output, SAVED_SYSTEM)], inputs=[source, method, model_file])
    note_some("Skipped, as no speaker's recordings", corpus.skipped)
    with workers_with_bar(jobs, None) as workers:
        result = fitting.calibrate(
            system, corpus, far=far, normalisation=normalisation, workers=workers
        )
    note_some("Recordings with no template", result.failures)
    save_system(result.system, output)
    if store:
        with creating_store(store) as voices:
            voices.install(result.system)

    summary, lowest_far = summarise(result.held_out), result.system.lowest_far
    if as_json:
        outcome = {"output": os.fspath(output), "applied": bool(store), "lowest_far": lowest_far}
        print_json(summary.to_dict() | outcome)
        return
    say("On speakers held out of the fit:")
    print_summaries([summary])
    use = "It now applies to the store." if store else f"Use it with --method {output}."
    say("", f"Saved as {output}, for false-accept rates down to {lowest_far:g}. {use}")
