"""Calibration material from folders of speakers, cached per corpus and system."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from earmark.audio import RATE, Audio
from earmark.decision.fitting.material import Material, Take
from earmark.decision.side import Side
from earmark.evaluation.calibrate.conditions import SESSION_S, Session, session_material
from earmark.packing import pack, unpack
from earmark.system import System
from training.corpus import CorpusSpeaker, cache_stem, load_speakers

_MAX_SPEAKERS = 160
_MAX_SESSIONS = 2
_MIN_SESSION_S = 6


def corpus_material(system: System, folder: Path, work: Path) -> Material:
    """Folders of the same name count as one corpus, and share its simulated lines."""
    file = work / f"{cache_stem(folder)}-{system.fingerprint}.material"
    if not file.exists():
        sessions = _sessions(load_speakers([folder], work))
        parts = [session_material(system, session) for session in sessions]
        file.write_bytes(_packed(Material.joined(parts)))
    return _unpacked(file.read_bytes())


def _sessions(speakers: Sequence[CorpusSpeaker]) -> Iterator[Session]:
    for speaker in sorted(speakers, key=lambda each: -each.seconds)[:_MAX_SPEAKERS]:
        for index, samples in enumerate(sorted(speaker.sessions, key=len)[-_MAX_SESSIONS:]):
            if len(samples) >= _MIN_SESSION_S * RATE:
                audio = Audio(samples[: round(SESSION_S * RATE)], RATE)
                yield Session(speaker.corpus, speaker.name, str(index), audio)


def _packed(material: Material) -> bytes:
    labels, arrays = {}, {}
    for role, takes in vars(material).items():
        labels[role] = [list(vars(take).values())[1:] for take in takes]
        for index, take in enumerate(takes):
            arrays[f"{role}{index}"] = np.frombuffer(take.side.to_bytes(), np.uint8)
    return pack("material", labels, arrays)


def _unpacked(packed: bytes) -> Material:
    with unpack("material", packed) as (labels, arrays):
        references, probes = (
            [
                Take(Side.from_bytes(arrays[f"{role}{index}"].tobytes()), *label)
                for index, label in enumerate(labels[role])
            ]
            for role in ("references", "probes")
        )
        return Material(references, probes)
