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
    """Are these one person? `a` is the reference, and `b` the probe. Options as in `Verifier`."""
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
    """Who speaks when, by anonymous voices. `Verifier.timeline` names those who are enrolled."""
    audio = load_audio(recording, channel=channel)
    embed = Choice.of(method, model_file, None).open().scorer.embed
    turns = find_turns(audio, find_speech(audio, describe(recording)), embed, progress)
    return Timeline(tuple(turns), audio.seconds)
