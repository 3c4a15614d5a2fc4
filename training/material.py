"""Calibration material from folders of speakers, cached for each folder, condition and system."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio import RATE, Audio
from earmark.decision.fitting.material import AS_RECORDED, Domain, Sample, gathered
from earmark.decision.side import Side
from earmark.evaluation.calibrate.conditions import (
    ORDINARY,
    SESSION_S,
    Condition,
    Session,
    hear_domain,
    seeded,
)
from earmark.evaluation.workers import Workers
from earmark.packing import pack, unpack
from earmark.simulate.chains import FAMILIES
from earmark.system import System
from training.corpus import cache_stem, load_speakers

_MIN_SESSION_S = 6
_RECORDED_SPEAKERS, _SIMULATED_SPEAKERS, _PROCESSED_SPEAKERS = 250, 80, 16
_CHAINS_PER_FOLDER = 32
_CHAIN_LENGTHS = (1, 1, 1, 2, 2, 3)
# The families that hold the most kinds of device come up more often. The rest have a weight of 1.
_FAMILY_WEIGHTS = {"denoising": 3, "clipping": 2, "speed": 2, "low-rate codec": 2, "effects": 1.5}


class _Job(NamedTuple):
    folder: Path
    condition: Condition
    files: dict[int, Path]  # by the system's index


def materials(
    systems: Sequence[System], folders: Mapping[str, Sequence[Path]], work: Path
) -> list[list[Domain]]:
    """Each system's domains, from the `folders` under its name.

    Folders of the same name count as one corpus, and share its ordinary conditions.
    """
    jobs = []
    for folder in dict.fromkeys(folder for own in folders.values() for folder in own):
        load_speakers([folder], work)  # decodes it, before any worker needs it
        for condition in (*ORDINARY, *_processed(folder)):
            stem = f"{cache_stem(folder)}-{condition.name}"
            files = {
                at: work / f"{stem}-{system.fingerprint}.material"
                for at, system in enumerate(systems)
                if folder in folders[system.name]
            }
            jobs.append(_Job(folder, condition, files))
    waiting = [job for job in jobs if not all(map(Path.exists, job.files.values()))]
    list(Workers().map(_hear, waiting, systems))
    return [
        gathered([_unpacked(job.files[at].read_bytes()) for job in jobs if at in job.files])
        for at in range(len(systems))
    ]


def _processed(folder: Path) -> Iterator[Condition]:
    weights = np.array([_FAMILY_WEIGHTS.get(name, 1) for name in FAMILIES])
    for number in range(_CHAINS_PER_FOLDER):
        name = f"{folder.resolve().parent.name} chain {number}"
        rng = seeded(folder.name, name, "families")
        count = rng.choice(_CHAIN_LENGTHS)
        families = rng.choice(list(FAMILIES), count, replace=False, p=weights / weights.sum())
        yield Condition(name, tuple(families.tolist()))


def _hear(systems: Sequence[System], job: _Job) -> None:
    missing = {at: file for at, file in job.files.items() if not file.exists()}
    sessions = _sessions(job.folder, job.condition, work=next(iter(missing.values())).parent)
    methods = [systems[at].method for at in missing]
    domains = hear_domain(methods, job.folder.name, job.condition, sessions)
    for file, domain in zip(missing.values(), domains, strict=True):
        file.write_bytes(_packed(domain))


def _sessions(folder: Path, condition: Condition, work: Path) -> list[Session]:
    """Two sessions of each speaker in an ordinary condition, and one in a processed one."""
    speakers = load_speakers([folder], work)
    speakers = [each for each in speakers if max(map(len, each.sessions)) >= _MIN_SESSION_S * RATE]
    most = _RECORDED_SPEAKERS if condition.name == AS_RECORDED else _SIMULATED_SPEAKERS
    if condition.families:
        order = seeded(folder.name, condition.name, "speakers").permutation(len(speakers))
        speakers, most = [speakers[at] for at in order], _PROCESSED_SPEAKERS
    else:
        speakers.sort(key=lambda each: -each.seconds)
    return [
        Session(speaker.name, str(at), Audio(samples[: round(SESSION_S * RATE)], RATE))
        for speaker in speakers[:most]
        for at, samples in enumerate(sorted(speaker.sessions, key=len, reverse=True))
        if at < (1 if condition.families else 2) and len(samples) >= _MIN_SESSION_S * RATE
    ]


def _packed(domain: Domain) -> bytes:
    header: dict[str, object] = {"labels": [domain.corpus, domain.condition, domain.families]}
    arrays = {}
    for role, samples in (("references", domain.references), ("probes", domain.probes)):
        header[role] = [[each.speaker, each.session, each.pieces] for each in samples]
        for at, sample in enumerate(samples):
            arrays[f"{role}{at}"] = np.frombuffer(sample.side.to_bytes(), np.uint8)
    return pack("material", header, arrays)


def _unpacked(packed: bytes) -> Domain:
    with unpack("material", packed) as (header, arrays):
        references, probes = (
            [
                Sample(Side.from_bytes(arrays[f"{role}{at}"].tobytes()), *labels)
                for at, labels in enumerate(header[role])
            ]
            for role in ("references", "probes")
        )
        corpus, condition, families = header["labels"]
        return Domain(corpus, condition, tuple(families), references, probes)
