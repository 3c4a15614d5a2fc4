"""The main job, on the example clips."""

import typer

from earmark.cli import options
from earmark.cli.decisions import evidence, headline
from earmark.cli.output import report, table

app = typer.Typer()


@app.command()
def demo(
    method: options.Method = None,
    model_file: options.ModelFile = None,
    far: options.Far = options.DEFAULT_FAR,
    as_json: options.Json = False,
) -> None:
    """Enrol and verify three synthetic voices, offline."""
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from earmark import examples
    from earmark.presets import OFFLINE_METHOD
    from earmark.verifier import Verifier

    if not (method or model_file):
        method = OFFLINE_METHOD
    claimed, impostor, _ = examples.VOICES
    attempts = {
        "true claim": examples.probes(claimed)[0],
        "impostor": examples.probes(impostor)[0],
        "silence": examples.SILENCE,
    }
    with (
        TemporaryDirectory() as folder,
        Verifier(Path(folder, "demo.db"), method=method, model_file=model_file, far=far) as voices,
    ):
        enrolled = [voices.enroll(voice, examples.enrolment(voice)) for voice in examples.VOICES]
        decisions = {case: voices.verify(claimed, clip) for case, clip in attempts.items()}
    document = {
        "enrolled": [each.to_dict() for each in enrolled],
        "attempts": [
            {"case": case, "name": claimed, "file": str(attempts[case]), **decision.to_dict()}
            for case, decision in decisions.items()
        ],
    }
    rows = []
    for case, decision in decisions.items():
        rows.append((f"  {case}", attempts[case].name, headline(decision)))
        rows.append(("", "", evidence(decision)))
    report(
        as_json,
        document,
        f"Enrolled three synthetic voices in a temporary store, with {enrolled[0].method}:",
        *table((f"  {each.name}", f"{each.speech_seconds:.1f} s of speech") for each in enrolled),
        "",
        f"Three recordings claim to be {claimed}. The false-accept rate is set to {100 * far:g}%:",
        *table(rows),
        "",
        f"The clips are in {examples.FOLDER}. Now try your own voice:",
        "  earmark enroll NAME first.wav",
        "  earmark verify NAME second.wav",
    )
