"""Two recordings, and no store."""

from earmark.audio import Source
from earmark.decision.verdict import Decision
from earmark.files import FilePath
from earmark.speech import listen
from earmark.system import System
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
