"""Folders of speakers, decoded once and kept as one memory-mapped array."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.audio import RATE, load_audio
from earmark.features.activity import trim_silence
from earmark.features.simulate import steady_noise

_AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a"}
_MIN_SPEAKER_S = 2.5


@dataclass(frozen=True, eq=False)
class Speaker:
    """A speaker's sessions: 16-bit speech at 16 kHz, with the silences removed."""

    corpus: str
    name: str
    sessions: list[np.ndarray]

    @property
    def seconds(self) -> float:
        return sum(map(len, self.sessions)) / RATE


def audio_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in _AUDIO_SUFFIXES)


def as_float(samples: np.ndarray) -> np.ndarray:
    return samples.astype(np.float32) / 32768


def load_speakers(corpora: Sequence[Path], work: Path) -> list[Speaker]:
    """Read CORPUS/SPEAKER/[SESSION/]FILE, through a cache in `work`."""
    return [speaker for corpus in corpora for speaker in _cached(corpus, work)]


def load_noises(folder: Path | None, rng: np.random.Generator) -> list[np.ndarray]:
    """The folder's recordings, and as many generated hisses."""
    recorded = [load_audio(path).samples for path in audio_files(folder)] if folder else []
    return recorded + [steady_noise(rng) for _ in range(max(len(recorded), 20))]


def _cached(corpus: Path, work: Path) -> Iterator[Speaker]:
    stem = "-".join(corpus.resolve().parts[-2:])
    samples_file, index_file = work / f"{stem}.pcm", work / f"{stem}.json"
    if not index_file.exists():
        work.mkdir(parents=True, exist_ok=True)
        spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
        with samples_file.open("wb") as output:
            for name, session in _decode_sessions(corpus):
                spans[name].append((output.tell() // 2, len(session)))
                output.write(session.tobytes())
        index_file.write_text(json.dumps(spans))
    samples = np.asarray(np.memmap(samples_file, np.int16, mode="r"))
    for name, sessions in json.loads(index_file.read_text()).items():
        speaker = Speaker(corpus.name, name, [samples[at : at + size] for at, size in sessions])
        if speaker.seconds >= _MIN_SPEAKER_S:
            yield speaker


def _decode_sessions(corpus: Path) -> Iterator[tuple[str, np.ndarray]]:
    sessions = defaultdict(list)
    for path in audio_files(corpus):
        sessions[path.parent].append(path)
    for folder, paths in sessions.items():
        # Shuffled, so that a crop does not hold one word over and over.
        order = np.random.default_rng(0).permutation(len(paths))
        pieces = [trim_silence(load_audio(paths[index])).samples for index in order]
        levelled = [piece * (0.05 / piece.std()) for piece in pieces if piece.any()]
        if levelled:
            speech = (np.concatenate(levelled).clip(-1, 1) * 32767).astype(np.int16)
            yield folder.relative_to(corpus).parts[0], speech
