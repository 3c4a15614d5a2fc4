"""`earmark info`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli import options
from earmark.cli.output import lock, report, table, when
from earmark.cli.stores import existing_store
from earmark.errors import NoStoreError

if TYPE_CHECKING:
    from earmark.store.audit import VerdictCount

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
        ("Locked", lock(speaker.locked_seconds)),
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
            overview = voices.overview()
    except NoStoreError as absent:
        document = {"store": absent.place, "exists": False, "encrypted": False, "speakers": 0}
        line = f"There is no store at {absent.place}. The first enrolment makes it."
        report(as_json, document | {"methods": {}, "thresholds": {}}, line)
        return
    rows = [("Store", overview.store), ("Encrypted", "yes" if overview.encrypted else "no")]
    rows.append(("Speakers", str(overview.speakers)))
    for method, count in overview.methods.items():
        rows.append((f"  on {method}", str(count)))
        if precision := overview.thresholds[method].get("precision"):
            rows.append(("    precision", precision))
        rows.append(("    thresholds", overview.thresholds[method]["summary"]))
    rows.append(("  locked", str(overview.locked)))
    rows += _served(overview.verdicts)
    if overview.notice:
        rows.append(("Notice", overview.notice))
    report(as_json, overview.to_dict() | {"exists": True}, *table(rows))


def _served(verdicts: list["VerdictCount"]) -> list[tuple[str, str]]:
    totals: Counter[str] = Counter()
    for each in verdicts:
        totals[f"  {each.verdict}: {each.reason}"] += each.count
    heading = [("Verdicts served", f"{totals.total()} in the last week")] if totals else []
    return heading + [(kind, str(count)) for kind, count in sorted(totals.items())]
