"""One session of speech, heard in every condition and at every length that a calibration covers."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from earmark.audio import Audio
from earmark.decision.fitting.material import AS_RECORDED, Material, Take
from earmark.decision.gates import find_fault
from earmark.decision.side import Side
from earmark.features.speech import Speech, find_speech, joined
from earmark.simulate.codecs import TELEPHONE_CODECS, WIDEBAND_CODECS
from earmark.simulate.lines import Line, random_colour, random_room, steady_noise
from earmark.system import System

CONDITIONS = (AS_RECORDED, "room", "landline", "mobile")
# Ordered so that a short session still yields a long piece and a short one.
_PIECES_S = (4.0, 1.3, 2.5, 4.0, 4.0, 4.0)
SESSION_S = sum(_PIECES_S)
_REFERENCE_PIECES = ((2,), (0,), (0, 3), (0, 3, 4), (0, 1, 2, 3, 4, 5))


@dataclass(frozen=True, eq=False)
class Session:
    """One speaker's speech from one sitting, without its silences."""

    corpus: str
    speaker: str
    name: str
    audio: Audio


def session_material(system: System, session: Session) -> Material:
    """The session's takes in every condition."""
    material = Material([], [])
    for condition in CONDITIONS:
        roles = _sides(system, dict(_pieces(degrade(session, condition))))
        labels = (session.corpus, condition, session.speaker, session.name)
        for takes, sides in zip((material.references, material.probes), roles, strict=True):
            takes += [
                Take(side, *labels, sum(1 << at for at in used)) for used, side in sides.items()
            ]
    return material


def degrade(session: Session, condition: str) -> Audio:
    """The device and line depend on the corpus alone, so that impostors share them."""
    audio = session.audio.cut(0, SESSION_S)
    if condition == AS_RECORDED:
        return audio
    shared, own = _rng(session.corpus, condition), _rng(session.speaker, session.name, condition)
    line = Line(colour_db=random_colour(shared, depth_db=2))
    if condition == "room":
        noise = steady_noise(shared)
        line = replace(line, room=random_room(own), noise=noise, snr_db=own.uniform(8, 24))
    else:
        band_hz = (shared.choice([100, 200, 300, 300, 300]), shared.uniform(3300, 3800))
        line = replace(line, band_hz=band_hz, mu_law=condition == "landline")
    codecs = TELEPHONE_CODECS if condition == "mobile" else (None, *WIDEBAND_CODECS)
    codec = codecs[shared.integers(len(codecs))]
    heard = line.carry(audio, own)
    return codec.carry(heard) if codec else heard


def _rng(*labels: str) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(label.encode()) for label in labels])


def _pieces(audio: Audio) -> Iterator[tuple[int, Speech]]:
    for index, (start_s, end_s) in enumerate(pairwise(accumulate(_PIECES_S, initial=0.0))):
        speech = find_speech(audio.cut(start_s, end_s))
        if find_fault(speech.quality) is None:
            yield index, speech


_Sides = dict[tuple[int, ...], Side]


def _sides(system: System, pieces: dict[int, Speech]) -> tuple[_Sides, _Sides]:
    """References and probes, by the pieces in them. The longest probe is the whole session."""
    probes: _Sides = {(index,): system.probe(speech) for index, speech in pieces.items()}
    groups = {tuple(at for at in group if at in pieces) for group in _REFERENCE_PIECES} - {()}
    references = {
        group: system.merge([probes[(at,)] for at in group])
        if system.method.symmetric
        else system.reference([pieces[at] for at in group])
        for group in sorted(groups)
    }
    whole = tuple(pieces)
    if len(whole) > 1 and system.method.symmetric:
        probes[whole] = references[whole]
    elif len(whole) > 1:
        probes[whole] = system.probe(joined(list(pieces.values())))
    return references, probes
