"""Second voices, conversations, meetings, and the cost of a long timeline."""

import tempfile
import time
import wave
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.conversations import conversation, joined, one_voice, with_second_voice
from benchmarks.usage import peak_bytes
from earmark import Audio, Reason, Verifier, examples, listen, timeline
from earmark.audio import RATE
from earmark.errors import UnusableSpeechError

_CONVERSATIONS, _VOICES, _ENROLLED = 12, 6, 4
_COLLAR_S, _FRAME_S = 0.25, 0.01
_ANNOUNCEMENT_S = 3
_PROBES_EACH = 3


def second_voices(system, speakers):
    """The shares of recordings that are told `several_voices`: with two voices, and with one."""

    def is_flagged(samples):
        retry = system.screen(listen(Audio(samples, RATE)))
        return retry is not None and retry.reason is Reason.SEVERAL_VOICES

    rng = np.random.default_rng(0)
    alone = list(one_voice(speakers, rng))
    mixed = []
    for name, samples in alone:
        others = [theirs for other, theirs in alone if other != name]
        speech = listen(Audio(others[rng.integers(len(others))], RATE)).audio.samples
        mixed.append(with_second_voice(samples, speech * samples.std() / speech.std(), rng))
    flagged = [is_flagged(samples) for _, samples in alone]
    return np.mean([*map(is_flagged, mixed)]), np.mean(flagged), len(alone)


def announcement(system, speakers):
    """The share of impostors let in, one to one, where every recording opens with one voice."""
    opening = listen(examples.enrolment("ljspeech")[0]).audio.cut(0, _ANNOUNCEMENT_S).samples

    def announced(paths):
        samples = joined(paths)
        return listen(
            Audio(np.concatenate([opening * samples.std() / opening.std(), samples]), RATE)
        )

    references = {}
    for name, paths in speakers.enrolment.items():
        with suppress(UnusableSpeechError):
            references[name] = system.enrol([announced(paths)])
    heard = [(n, announced([p])) for n, own in speakers.later.items() for p in own[-_PROBES_EACH:]]
    passed = [(name, system.probe(each)) for name, each in heard if system.screen(each) is None]
    if not (references and passed):
        return 0.0
    owners, probes = zip(*passed, strict=True)
    accepted = system.score([*references.values()], probes).accepted
    impostors = np.not_equal.outer([*references], owners)
    return accepted[impostors].sum() / (len(heard) * (len(speakers.names) - 1))


def conversations(system, speakers):
    """The share of enrolled people's time that has their name, and that of names that are right."""
    rng, counts = np.random.default_rng(0), np.zeros(3)
    for _ in range(_CONVERSATIONS):
        names = rng.choice(speakers.names, _VOICES, replace=False).tolist()
        audio, truth = conversation(speakers, names, rng)
        with (
            tempfile.TemporaryDirectory() as folder,
            Verifier(Path(folder, "v.db"), method=system) as voices,
        ):
            for name in names[:_ENROLLED]:
                with suppress(UnusableSpeechError):
                    voices.enroll(name, speakers.enrolment[name])
            found = voices.timeline(audio).turns
        true, given = _by_frame(truth, audio, _COLLAR_S), _by_frame(found, audio, 0)
        given = np.where(true == "", "", given)
        enrolled = np.isin(true, names[:_ENROLLED])
        counts += (enrolled & (given == true)).sum(), enrolled.sum(), (given != "").sum()
    right, wanted, named = counts
    return right / wanted, right / max(named, 1)


def _by_frame(turns, audio, collar_s):
    names = np.full(round(audio.seconds / _FRAME_S), "", object)
    for turn in turns:
        start, end = turn.start_s + collar_s, turn.end_s - collar_s
        names[round(start / _FRAME_S) : round(end / _FRAME_S)] = turn.name or ""
    return names


def meetings(system, folder):
    """The diarisation error rate with overlapped speech and without, by pyannote.metrics."""
    from pyannote.core import Annotation, Segment, Timeline
    from pyannote.database.util import load_rttm
    from pyannote.metrics.diarization import DiarizationErrorRate

    # Its collar is the whole width, around each boundary.
    rates = [DiarizationErrorRate(2 * _COLLAR_S, skip_overlap=skip) for skip in (False, True)]
    for name, truth in load_rttm(folder / "turns.rttm").items():
        found, given = timeline(folder / f"{name}.flac", method=system), Annotation()
        for turn in found.turns:
            given[Segment(turn.start_s, turn.end_s)] = turn.voice
        for rate in rates:
            rate(truth, given, uem=Timeline([Segment(0, found.duration_s)]))
    return rates


def long_timeline(method, model_file, speakers, minutes):
    """Times real time by the processor's clock, and peak bytes, in a process of its own."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path, store = Path(folder, "long.wav"), Path(folder, "v.db")
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            while (left := minutes * 60 * RATE - file.tell()) > 0:
                audio, _ = conversation(speakers, speakers.names[:_VOICES], rng)
                file.writeframes((audio.samples[:left].clip(-1, 1) * 32767).astype("<i2").tobytes())
        with Verifier(store, method=method, model_file=model_file) as voices:
            for name in speakers.names[:_ENROLLED]:
                voices.enroll(name, speakers.enrolment[name], trusted=True)
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            return fresh.submit(_time_timeline, store, model_file, path).result()


def _time_timeline(store, model_file, path):
    start = time.process_time()
    with Verifier(store, model_file=model_file) as voices:
        found = voices.timeline(path)
    return found.duration_s / (time.process_time() - start), peak_bytes()
