"""Many speakers' references, made on workers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from earmark.decision.takes import Take, packed_takes, unpacked_takes
from earmark.errors import AudioError, EarmarkError, UnusableSpeechError
from earmark.evaluation.corpus import Corpus, Recording, Role, require_none
from earmark.evaluation.extraction import require_visible
from earmark.evaluation.workers import Workers
from earmark.speech import listen
from earmark.system import System


def enrol_corpus(
    system: System, corpus: Corpus, *, trusted: bool = False, workers: Workers | None = None
) -> Iterator[tuple[str, Take | EarmarkError]]:
    """Each speaker's name, with what `System.enrol` made of their recordings or why it refused.

    Speakers come as they finish. Rows with the role `probe` are left out.
    """
    recordings = defaultdict(list)
    for row in corpus.rows:
        if row.role is not Role.PROBE:
            recordings[row.speaker].append(row.recording)
    require_none(corpus.origin, [] if recordings else ["no recording has the role 'enroll'"])
    names = list(recordings)
    task = partial(_enrol, trusted=trusted)
    for index, result in (workers or Workers()).map(task, list(recordings.values()), [system]):
        yield names[index], unpacked_takes(result)[0] if isinstance(result, bytes) else result


def _enrol(
    systems: Sequence[System], recordings: Sequence[Recording], *, trusted: bool
) -> bytes | EarmarkError:
    require_visible(recordings)
    try:
        speeches = [listen(each.path, channel=each.channel) for each in recordings]
        return packed_takes([systems[0].enrol(speeches, trusted=trusted)])
    except (AudioError, UnusableSpeechError) as error:
        return error
