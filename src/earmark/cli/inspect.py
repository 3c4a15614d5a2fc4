"""What Earmark hears in a recording, before any method does."""

from dataclasses import asdict

import typer

from earmark.cli import options
from earmark.cli.arguments import Recording, sources
from earmark.cli.output import report, table

app = typer.Typer()


@app.command()
def inspect(
    audio: Recording, channel: options.Channel = None, as_json: options.Json = False
) -> None:
    """Measure a recording's quality, and say if it can be used."""
    from earmark.decision.gates import ENROLMENT_SPEECH_S, find_fault
    from earmark.speech import listen

    speech = listen(*sources([audio]), channel=channel)
    quality = speech.quality
    measures = [
        ("bandwidth_hz", "Bandwidth", "{:.0f} Hz", quality.bandwidth_hz),
        ("snr_db", "Noise", "{:.0f} dB below the speech", quality.snr_db),
        ("clarity_db", "Reverberation", "{:.0f} dB below the speech (C50)", quality.clarity_db),
        ("clipping", "Clipping", "{:.1%} of samples", quality.clipping),
        ("voicing", "Voicing", "{:.2f}, where a whisper has about 0.3", quality.voicing),
    ]
    document: dict[str, object] = {
        "duration_seconds": quality.duration_s,
        "speech_seconds": quality.speech_s,
        **{key: value if quality.speech_s else None for key, _, _, value in measures},
    }
    rows = [
        ("Recording", speech.origin),
        ("Speech", f"{quality.speech_s:.1f} s in {quality.duration_s:.1f} s"),
        *((label, form.format(value)) for _, label, form, value in measures if quality.speech_s),
    ]
    for use, label, fault in (
        ("verify", "To verify", find_fault(quality)),
        ("enroll", "To enrol", find_fault(quality, min_speech_s=ENROLMENT_SPEECH_S)),
    ):
        details = asdict(fault) if fault else {"reason": None, "advice": None}
        document[use] = {"usable": fault is None, **details}
        rows.append((label, f"{fault.reason}: {fault.advice}" if fault else "usable"))
    report(as_json, document, *table(rows))
