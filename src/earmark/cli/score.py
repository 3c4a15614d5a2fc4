"""`earmark score`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from earmark.cli import options
from earmark.cli.output import counted, note, report
from earmark.outputs import check_outputs

app = typer.Typer()

_STANDARD_OUTPUT = Path("/dev/stdout")


@app.command()
def score(
    embeddings: Annotated[
        list[Path],
        typer.Argument(
            metavar="EMBEDDINGS", help="A .npz file, Kaldi's ark or scp, or a folder of .npy."
        ),
    ],
    trials: Annotated[
        Path,
        typer.Option(metavar="KEY", help="A trial list of VoxCeleb, Kaldi or NIST, or a list."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The scores.")],
    enrolment: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The recordings of each reference.")
    ] = None,
    cohort: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="EMBEDDINGS", help="Other speakers, for centring and AS-norm. May be repeated."
        ),
    ] = None,
    cohort_speakers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The cohort's labels, such as utt2spk.")
    ] = None,
    back_end: Annotated[
        Literal["cosine", "plda"],
        typer.Option("--backend", help="PLDA is trained on the cohort, and needs its labels."),
    ] = "cosine",
    normalisation: Annotated[
        Literal["as", "s", "z", "t", "none"] | None,
        typer.Option("--norm", help="By default 'as' for cosine with a cohort, or else 'none'."),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", help="Cohort scores that AS-norm counts. By default, 7.5%."),
    ] = None,
    length_norm: Annotated[
        bool, typer.Option(help="Scale embeddings to unit length before PLDA.")
    ] = True,
    score_form: Annotated[
        Literal["voxceleb", "kaldi", "table"] | None,
        typer.Option(help="By default voxceleb, or table where 'metrics' needs more columns."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Score a trial list from any model's embeddings, with no audio."""
    from earmark.evaluation.embeddings import score_embeddings
    from earmark.evaluation.embeddings.scores import default_form, output_kind
    from earmark.evaluation.readers.named_trials import read_named_trials

    named = read_named_trials(trials, enrolment)
    form = score_form or default_form(named)
    inputs = [*embeddings, *(cohort or ()), named.path, enrolment, cohort_speakers]
    check_outputs([(output, output_kind(form))], inputs=inputs)
    scores = score_embeddings(
        embeddings,
        named,
        cohort=cohort or None,
        cohort_speakers=cohort_speakers,
        back_end=back_end,
        normalisation=normalisation,
        top=top,
        length_norm=length_norm,
    )
    scores.write(output, form)
    count = len(scores.values)
    outcome = f"Wrote {counted(count, 'score')} by {scores.back_end} to {output}."
    if output == _STANDARD_OUTPUT:
        note(outcome)
    else:
        document = {"output": str(output), "trials": count, "backend": scores.back_end}
        report(as_json, document | {"score_form": form}, outcome)
