"""Folders of speakers, decoded once and kept as one memory-mapped array."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np

from earmark.audio import RATE, Audio, load_audio
from earmark.audio.samples import join
from earmark.evaluation.find_audio import find_audio
from earmark.evaluation.workers import Workers
from earmark.features.activity import trim_silence
from earmark.simulate.codecs import TELEPHONE_CODECS, WIDEBAND_CODECS, Codec
from earmark.simulate.lines import steady_noise

_MIN_SPEAKER_S = 2.5
_FULL_WEIGHT_S = 240
_CODED_S = 40


@dataclass(frozen=True, eq=False)
class CorpusSpeaker:
    """A speaker's sessions: 16-bit speech at 16 kHz, with the silences removed."""

    corpus: str
    name: str
    sessions: list[np.ndarray]

    @property
    def seconds(self) -> float:
        return sum(map(len, self.sessions)) / RATE


def audio_files(folder: Path) -> list[Path]:
    return [folder / name for name in find_audio(folder)[0]]


def cache_stem(corpus: Path) -> str:
    return "-".join(corpus.resolve().parts[-2:])


def load_speakers(corpora: Sequence[Path], work: Path) -> list[CorpusSpeaker]:
    """Read CORPUS/SPEAKER/[SESSION/]FILE, through a cache in `work`."""
    return [speaker for corpus in corpora for speaker in _cached(corpus, work)]


def load_noises(folder: Path | None, rng: np.random.Generator) -> list[np.ndarray]:
    """The folder's recordings, and as many generated hisses."""
    recorded = [load_audio(path).samples for path in audio_files(folder)] if folder else []
    return recorded + [steady_noise(rng) for _ in range(max(len(recorded), 20))]


def speaker_chances(speakers: Sequence[CorpusSpeaker]) -> np.ndarray:
    """Between equal speakers and equal seconds: neither single words nor long books dominate."""
    weights = np.array([min(speaker.seconds, _FULL_WEIGHT_S) for speaker in speakers]) ** 0.8
    return weights / weights.sum()


def coded_copies(sessions: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The start of each session, through one lossy codec after another."""
    starts = [session[: _CODED_S * RATE] for session in sessions]
    jobs = list(zip(starts, cycle(WIDEBAND_CODECS + TELEPHONE_CODECS)))
    copies = dict(Workers().map(_coded, jobs))
    return [copies[at] for at in sorted(copies)]


def _coded(_systems: object, job: tuple[np.ndarray, Codec]) -> np.ndarray:
    samples, codec = job
    return _as_int16(codec.carry(Audio(samples, RATE)).samples)


def _cached(corpus: Path, work: Path) -> Iterator[CorpusSpeaker]:
    stem = cache_stem(corpus)
    samples_file, index_file = work / f"{stem}.pcm", work / f"{stem}.json"
    if not index_file.exists():
        work.mkdir(parents=True, exist_ok=True)
        index_file.write_text(json.dumps(_decode_sessions(corpus, samples_file)))
    samples = np.asarray(np.memmap(samples_file, np.int16, mode="r"))
    for name, sessions in json.loads(index_file.read_text()).items():
        speaker = CorpusSpeaker(
            corpus.name, name, [samples[at : at + size] for at, size in sessions]
        )
        if speaker.seconds >= _MIN_SPEAKER_S:
            yield speaker


def _decode_sessions(corpus: Path, samples_file: Path) -> dict[str, list[tuple[int, int]]]:
    """Write all the speech, and give the start and length of each speaker's sessions."""
    sessions = defaultdict(list)
    for path in audio_files(corpus):
        sessions[path.parent].append(path)
    spans, speakers = {}, defaultdict(list)
    with samples_file.open("wb") as output:
        for at, speech in Workers().map(_decode, list(sessions.values())):
            spans[at] = output.tell() // 2, len(speech)
            output.write(speech.tobytes())
    for at, folder in enumerate(sessions):
        if spans[at][1]:
            speakers[folder.relative_to(corpus).parts[0]].append(spans[at])
    return speakers


def _decode(_systems: object, paths: Sequence[Path]) -> np.ndarray:
    # Shuffled, so that a crop does not hold one word over and over.
    order = np.random.default_rng(0).permutation(len(paths))
    pieces = [trim_silence(load_audio(paths[index])).samples for index in order]
    return _as_int16(join(piece * (0.05 / piece.std()) for piece in pieces if piece.any()))


def _as_int16(samples: np.ndarray) -> np.ndarray:
    return (samples.clip(-1, 1) * 32767).astype(np.int16)
