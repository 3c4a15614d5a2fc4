"""`earmark evaluate`."""

from dataclasses import asdict, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli import options
from earmark.cli.metrics import CFa, CMiss, PTarget, Report, print_summaries
from earmark.cli.output import note, print_json
from earmark.cli.progress import Cache, note_some, workers_with_bar
from earmark.outputs import SCORES, check_outputs, report_kind

if TYPE_CHECKING:
    from earmark.system import System

app = typer.Typer()


class ScoreForm(StrEnum):
    VOXCELEB = "voxceleb"
    KALDI = "kaldi"


Source = Annotated[
    Path,
    typer.Argument(
        metavar="LIST_OR_FOLDER",
        help="A list, a folder of speakers, or a trial list of VoxCeleb, Kaldi or NIST.",
    ),
]
Methods = Annotated[
    list[str] | None,
    typer.Option("--method", metavar="NAME", help="A method. Repeat it to compare several."),
]
Folders = Annotated[
    list[Path] | None,
    typer.Option(
        "--audio", metavar="FOLDER", help="A trial list's audio, or Kaldi data. May be repeated."
    ),
]
Enrolment = Annotated[
    Path | None, typer.Option(metavar="FILE", help="NIST's table of each model's segments.")
]
Scores = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write the scores; for several methods, a file for each."),
]


@app.command()
def evaluate(
    context: typer.Context,
    source: Source,
    methods: Methods = None,
    model_file: options.ModelFile = None,
    far: options.Far = options.DEFAULT_FAR,
    audio: Folders = None,
    enrolment: Enrolment = None,
    channel: options.Channel = None,
    store_size: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Speakers in each store. By default, all of them."),
    ] = None,
    tries: Annotated[
        int,
        typer.Option(metavar="K", min=1, help="Join up to K probes of a session into one attempt."),
    ] = 1,
    reports: Report = None,
    scores: Scores = None,
    score_form: Annotated[ScoreForm, typer.Option(help="Of --scores.")] = ScoreForm.VOXCELEB,
    p_target: PTarget = 0.01,
    c_miss: CMiss = 1.0,
    c_fa: CFa = 1.0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    cache: Cache = None,
    as_json: options.Json = False,
) -> None:
    """Measure error rates on labelled recordings, with the system that verifies."""
    from earmark.evaluation import evaluate as harness
    from earmark.evaluation.metrics import Costs
    from earmark.evaluation.readers import read_experiment
    from earmark.evaluation.report import write_report
    from earmark.evaluation.score_files import write_scores
    from earmark.evaluation.summary import summarise

    costs = Costs(p_target, c_miss, c_fa)
    # Without one of its own, it takes the method named before the command or in the environment.
    names = list(dict.fromkeys(methods or [context.find_root().params["method"]]))
    outputs = [(path, report_kind(path)) for path in reports or ()]
    experiment = read_experiment(source, audio=audio or (), enrolment=enrolment, channel=channel)
    systems = _load_systems(names, model_file, far)
    score_paths = _score_paths(scores, systems) if scores else []
    outputs += [(path, SCORES) for path in score_paths]
    check_outputs(outputs, inputs=[experiment.origin, enrolment, model_file, *names])
    note_some("Skipped, as no speaker's recordings", experiment.skipped)

    with workers_with_bar(jobs, cluster) as workers:
        results = harness.evaluate(
            systems, experiment, store_size=store_size, tries=tries, workers=workers, cache=cache
        )
    summaries = [summarise(result.trials, costs=costs) for result in results]
    for path, result in zip(score_paths, results, strict=False):
        write_scores(result.trials, path, score_form.value)
    for path in reports or ():
        write_report(path, [result.trials for result in results], summaries, title=str(source))

    documents = []
    for system, result, summary in zip(systems, results, summaries, strict=True):
        note_some(f"{system.name}: recordings with no template", result.failures)
        if result.trials.accepted is None:
            note(
                f"{system.name} has no calibration, and too few speakers for verdicts without one."
            )
        note_some(f"{system.name}: references that enrolment refuses", result.not_enrolled)
        losses = {
            "failures": list(map(asdict, result.failures)),
            "not_enrolled": result.not_enrolled,
        }
        documents.append(summary.to_dict() | losses)
    if as_json:
        figures = documents[0] if len(documents) == 1 else {"methods": documents}
        print_json(figures | {"skipped": list(experiment.skipped)})
    else:
        print_summaries(summaries)


def _load_systems(names: list[str | None], model_file: str | None, far: float) -> list["System"]:
    from earmark.presets import load_system

    systems = [load_system(name, model_file=model_file, far=far) for name in names]
    if len({system.name for system in systems}) == len(systems):
        return systems
    return [replace(system, name=str(name)) for system, name in zip(systems, names, strict=True)]


def _score_paths(path: Path, systems: list["System"]) -> list[Path]:
    if len(systems) == 1:
        return [path]
    return [path.with_name(f"{path.stem}.{Path(s.name).name}{path.suffix}") for s in systems]
