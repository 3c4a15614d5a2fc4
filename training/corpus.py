"""Folders of speakers, decoded once and kept as one memory-mapped array."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from earmark.audio import RATE, Audio, load_audio
from earmark.audio.samples import join
from earmark.evaluation.find_audio import find_audio
from earmark.features.activity import trim_silence
from earmark.features.codecs import TELEPHONE_CODECS, WIDEBAND_CODECS, Codec
from earmark.features.simulate import steady_noise

_MIN_SPEAKER_S = 2.5
_FULL_WEIGHT_S = 240
_CODED_S = 40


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
    return [folder / name for name in find_audio(folder)[0]]


def as_float(samples: np.ndarray) -> np.ndarray:
    return samples.astype(np.float32) / 32768


def load_speakers(corpora: Sequence[Path], work: Path) -> list[Speaker]:
    """Read CORPUS/SPEAKER/[SESSION/]FILE, through a cache in `work`."""
    return [speaker for corpus in corpora for speaker in _cached(corpus, work)]


def load_noises(folder: Path | None, rng: np.random.Generator) -> list[np.ndarray]:
    """The folder's recordings, and as many generated hisses."""
    recorded = [load_audio(path).samples for path in audio_files(folder)] if folder else []
    return recorded + [steady_noise(rng) for _ in range(max(len(recorded), 20))]


def speaker_chances(speakers: Sequence[Speaker]) -> np.ndarray:
    """Between equal speakers and equal seconds: neither single words nor long books dominate."""
    weights = np.array([min(speaker.seconds, _FULL_WEIGHT_S) for speaker in speakers]) ** 0.8
    return weights / weights.sum()


def coded_copies(sessions: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The start of each session, through one lossy codec after another."""
    starts = [session[: _CODED_S * RATE] for session in sessions]
    return list(_on_all_cores(_coded, starts, cycle(WIDEBAND_CODECS + TELEPHONE_CODECS)))


def _coded(samples: np.ndarray, codec: Codec) -> np.ndarray:
    return _as_int16(codec.carry(Audio(samples, RATE)).samples)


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
    for folder, speech in zip(sessions, _on_all_cores(_decode, sessions.values()), strict=True):
        if len(speech):
            yield folder.relative_to(corpus).parts[0], speech


def _decode(paths: Sequence[Path]) -> np.ndarray:
    # Shuffled, so that a crop does not hold one word over and over.
    order = np.random.default_rng(0).permutation(len(paths))
    pieces = [trim_silence(load_audio(paths[index])).samples for index in order]
    return _as_int16(join(piece * (0.05 / piece.std()) for piece in pieces if piece.any()))


def _as_int16(samples: np.ndarray) -> np.ndarray:
    return (samples.clip(-1, 1) * 32767).astype(np.int16)


def _on_all_cores(function: Callable[..., np.ndarray], *columns: Any) -> Iterator[np.ndarray]:
    # Not forked: PyTorch's threads may be running.
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        yield from pool.map(function, *columns)
