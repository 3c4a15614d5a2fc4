"""`earmark info`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from earmark.cli import options
from earmark.cli.output import report, table, when
from earmark.cli.stores import existing_store
from earmark.errors import CalibrationError, MismatchError, ModelError, NoStoreError

if TYPE_CHECKING:
    from earmark.verifier import Speaker, Verifier

app = typer.Typer()


@app.command()
def info(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A speaker.")] = None,
    store: options.Store = None,
    model_file: options.ModelFile = None,
    as_json: options.Json = False,
) -> None:
    """Describe the store, or one speaker."""
    if name is None:
        _describe_store(store, model_file, as_json)
        return
    with existing_store(store) as voices:
        speaker = voices.info(name)
    rows = [
        ("Name", speaker.name),
        ("Method", f"{speaker.method} ({speaker.fingerprint})"),
        ("Speech", f"{speaker.speech_seconds:.1f} s"),
        ("Created", when(speaker.created)),
        ("Updated", when(speaker.updated)),
        ("Expires", when(speaker.expires)),
        ("Consent", speaker.consent or "none noted"),
        ("Groups", ", ".join(speaker.groups) or "none"),
    ]
    takes = [
        (
            take.id,
            when(take.time),
            f"{take.speech_seconds:.1f} s",
            take.band,
            "trusted" * take.trusted,
        )
        for take in speaker.takes
    ]
    lines = *table(rows), "", *table([("TAKE", "ADDED", "SPEECH", "BAND", ""), *takes])
    report(as_json, speaker.to_dict(), *lines)


def _describe_store(store: str | None, model_file: str | None, as_json: bool) -> None:
    try:
        with existing_store(store, model_file=model_file) as voices:
            speakers = voices.speakers()
            one_of_each = {each.method: each for each in speakers}
            bases = {method: _basis(voices, each) for method, each in one_of_each.items()}
            label, encrypted = voices.store.database.label, bool(voices.store.voiceprints.key)
    except NoStoreError as absent:
        document = {"store": absent.place, "exists": False, "encrypted": False, "speakers": 0}
        line = f"There is no store at {absent.place}. The first enrolment makes it."
        report(as_json, document | {"methods": {}, "thresholds": {}}, line)
        return
    methods = Counter(each.method for each in speakers)
    document = {"store": label, "exists": True, "encrypted": encrypted, "speakers": len(speakers)}
    rows = [("Store", label), ("Encrypted", "yes" if encrypted else "no")]
    rows.append(("Speakers", str(len(speakers))))
    for method, count in methods.most_common():
        rows.append((f"  on {method}", str(count)))
        if precision := bases[method].get("precision"):
            rows.append(("    precision", precision))
        rows.append(("    thresholds", bases[method]["summary"]))
    report(as_json, document | {"methods": dict(methods), "thresholds": bases}, *table(rows))


def _basis(voices: "Verifier", speaker: "Speaker") -> dict[str, Any]:
    """A store can be described where its model is not to be had."""
    try:
        return voices.thresholds(speaker).to_dict()
    except (ModelError, MismatchError, CalibrationError) as error:
        return {"summary": f"Not known here: {error}"}
