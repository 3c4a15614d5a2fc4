"""What needs no store: comparing two recordings, and a timeline without names."""

from earmark.audio import Source, describe, load_audio
from earmark.decision.verdict import Decision
from earmark.files import FilePath
from earmark.speech import find_speech, listen
from earmark.system import System
from earmark.turns import Progress, Timeline, find_turns
from earmark.verifier.settings import Choice


def compare(
    a: Source,
    b: Source,
    *,
    method: FilePath | System | None = None,
    model_file: FilePath | None = None,
    far: float | None = None,
    channel: int | None = None,
) -> Decision:
    """Decide whether two recordings are of one person, with no store.

    Args:
        a: The recording that stands in for an enrolment, so the longer one.
        b: The recording to check against it.
        method: As for `Verifier`.
        model_file: As for `Verifier`.
        far: As for `Verifier`.
        channel: The speaker's channel in both, counted from 1.

    Returns:
        The decision, which is true for `accept` alone.

    Raises:
        AudioError: A recording cannot be read.
        CalibrationError: The method has no calibration, or none for this rate.

    Examples:
        >>> john, cori = examples.probes("john")[0], examples.probes("cori")[0]
        >>> bool(earmark.compare(john, cori, method="builtin"))
        False
    """
    choice = Choice.of(method, model_file, far)
    first, second = listen(a, channel=channel), listen(b, channel=channel)
    return choice.open().at(choice.far).compare(first, second)


def timeline(
    recording: Source,
    *,
    method: FilePath | System | None = None,
    model_file: FilePath | None = None,
    channel: int | None = None,
    progress: Progress | None = None,
) -> Timeline:
    """Find who speaks when, with no store and so no names. `Verifier.timeline` gives names.

    Args:
        recording: Speech of any number of people.
        method: As for `Verifier`.
        model_file: As for `Verifier`.
        channel: The channel to listen to, counted from 1.
        progress: A function that is called with the steps done and their total.

    Returns:
        The turns, each with a numbered voice.

    Raises:
        AudioError: The recording cannot be read.

    Examples:
        >>> earmark.timeline(examples.probes("john")[0], method="builtin").turns[0].voice
        1
    """
    audio = load_audio(recording, channel=channel)
    embed = Choice.of(method, model_file, None).open().scorer.embed
    turns = find_turns(audio, find_speech(audio, describe(recording)), embed, progress)
    return Timeline(tuple(turns), audio.seconds)
