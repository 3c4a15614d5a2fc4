"""Enrolment: of one person, or of everyone in a list."""

import re
import sys
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any

import typer

from earmark.cli import options
from earmark.cli.arguments import sources
from earmark.cli.output import counted, note, report
from earmark.cli.progress import note_some, workers_with_bar
from earmark.cli.stores import creating_store
from earmark.errors import EarmarkError, UsageError

if TYPE_CHECKING:
    from earmark.decision.takes import Take
    from earmark.evaluation.corpus import Corpus
    from earmark.evaluation.workers import Workers
    from earmark.verifier import Enrolment, Verifier

app = typer.Typer()


@app.command()
def enroll(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The speaker.")] = None,
    audio: Annotated[
        list[str] | None,
        typer.Argument(metavar="AUDIO", help="Their recordings; - for standard input."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Start afresh, instead of adding to a known name.")
    ] = False,
    trusted: Annotated[
        bool,
        typer.Option(
            "--trusted", help="Vouch for who speaks, in place of the same-person check. Audited."
        ),
    ] = False,
    groups: Annotated[
        list[str] | None,
        typer.Option("--group", metavar="GROUP", help="Put them in this group. May be repeated."),
    ] = None,
    consent: Annotated[
        str | None, typer.Option(metavar="NOTE", help="How the speaker agreed to this.")
    ] = None,
    expires: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Erase the voiceprint on a date (2030-01-31) or in 90d."),
    ] = None,
    clear_terms: Annotated[
        bool, typer.Option("--clear-terms", help="Drop the earlier consent note and expiry.")
    ] = False,
    channel: options.Channel = None,
    corpus: Annotated[
        str | None,
        typer.Option("--list", metavar="LIST", help="Enrol everyone in this list or folder."),
    ] = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    store: options.Store = None,
    method: options.Method = None,
    model_file: options.ModelFile = None,
    far: options.Far = options.DEFAULT_FAR,
    as_json: options.Json = False,
) -> None:
    """Make a voiceprint, or add speech to one."""
    from earmark.store.audit import COMMAND_LINE

    if corpus is None and not audio:
        raise UsageError("enroll needs a NAME and at least one AUDIO file, or --list")
    if corpus is None and (jobs or cluster):
        raise UsageError("--jobs and --cluster go with --list")
    if corpus is not None and name is not None:
        raise UsageError("with --list, the names and recordings come from the list")
    choices: dict[str, Any] = {
        "replace": replace,
        "trusted": trusted,
        "groups": groups or (),
        "actor": COMMAND_LINE if trusted else None,
        "consent": consent,
        "expires": None if expires is None else _expiry(expires),
        "clear_terms": clear_terms,
    }
    with creating_store(store, method=method, model_file=model_file, far=far) as voices:
        if name is not None and audio:
            _mind_like_names(voices, name, may_ask=not as_json and "-" not in audio)
            made = voices.enroll(name, sources(audio), channel=channel, **choices)
            report(as_json, made.to_dict(), *_progress(made))
            return
        from earmark.evaluation.readers import read_corpus

        listed = read_corpus(str(corpus), channel=channel)
        with workers_with_bar(jobs, cluster) as workers:
            references, refused = _references(voices, listed, workers, replace, trusted)
        count = voices.enroll_many(references, **choices)
        document = {"enrolled": count, "method": voices.system.name, "refused": refused}
    note_some("Not enrolled", [f"{speaker}: {cause}" for speaker, cause in refused.items()])
    report(as_json, document, f"Enrolled {counted(count, 'speaker')}; refused {len(refused)}.")
    raise typer.Exit(3 if refused else 0)


def _mind_like_names(voices: "Verifier", name: str, *, may_ask: bool) -> None:
    """A slip of case or accent would make a second person. A script is told, and not held up."""
    from earmark.store.names import canonical_name

    names = [each.name for each in voices.speakers(spelt_like=name)]
    if names and canonical_name(name) not in names:
        note(f"{names[0]!r} is enrolled already. {name!r} would be a separate speaker.")
        is_watched = may_ask and sys.stdin.isatty() and sys.stderr.isatty()
        if is_watched and not typer.confirm("Enrol it all the same?", err=True):
            raise UsageError("nothing was enrolled")


def _references(
    voices: "Verifier", corpus: "Corpus", workers: "Workers", replace: bool, trusted: bool
) -> tuple[list[tuple[str, "Take"]], dict[str, str]]:
    """The listed speakers' references, and why each of the others has none."""
    from earmark.evaluation.bulk import enrol_corpus
    from earmark.evaluation.corpus import Role
    from earmark.store.names import canonical_name

    # The store would refuse these too, but only after all the work.
    names = {canonical_name(row.speaker) for row in corpus.rows if row.role is not Role.PROBE}
    if not replace and (known := [each.name for each in voices.speakers() if each.name in names]):
        raise UsageError(
            f"{corpus.origin}: {counted(len(known), 'speaker')} already enrolled, such as "
            f"{known[0]!r}; take them out of the list, or use --replace"
        )
    references, refused = [], {}
    for name, result in enrol_corpus(voices.system, corpus, trusted=trusted, workers=workers):
        if isinstance(result, EarmarkError):
            refused[name] = str(result)
        else:
            references.append((name, result))
    return references, dict(sorted(refused.items()))


def _expiry(text: str) -> datetime | timedelta:
    try:
        if days := re.fullmatch(r"(\d+) *d(ays?)?", text.strip(), re.IGNORECASE):
            return timedelta(days=int(days[1]))
        return datetime.fromisoformat(text.strip())
    except (ValueError, OverflowError):
        raise UsageError(
            f"--expires takes a date such as 2030-01-31, or days such as 90d, not {text!r}"
        ) from None


def _progress(made: "Enrolment") -> list[str]:
    total = f"{made.speech_seconds:.1f} s"
    if made.added_seconds < made.speech_seconds:
        lines = [f"Added {made.added_seconds:.1f} s of speech to {made.name}, who now has {total}."]
    else:
        done = "Replaced the voiceprint of" if made.replaced else "Enrolled"
        lines = [f"{done} {made.name} with {made.method}, from {total} of speech."]
    if made.close_match:
        lines.append(f"This voice is close to that of {made.close_match}. Are they one person?")
    if made.groups:
        lines.append(f"Groups: {', '.join(made.groups)}")
    if made.consent:
        lines.append(f"Consent: {made.consent}")
    if made.expires:
        lines.append(f"It expires on {made.expires:%Y-%m-%d at %H:%M} UTC.")
    if made.progress < 1:
        lines.append(
            f"That is {int(100 * made.progress)}% of the {made.ideal_seconds:g} s that work best. "
            "Enrol more under the same name for fewer retries."
        )
    return lines
