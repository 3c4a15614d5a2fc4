"""Sessions of speech, heard in the conditions and at the lengths that a calibration covers."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from earmark.audio import Audio
from earmark.decision.fitting.material import AS_RECORDED, Domain, Sample
from earmark.decision.gates import find_fault
from earmark.decision.templates import SideMaker
from earmark.methods import Method
from earmark.simulate.chains import random_chain
from earmark.simulate.codecs import TELEPHONE_CODECS, WIDEBAND_CODECS
from earmark.simulate.lines import Line, random_colour, random_room, steady_noise
from earmark.speech import Speech, find_speech, joined

# Ordered so that a short session still yields a long piece and a short one.
_PIECES_S = (4.0, 1.3, 2.5, 4.0, 4.0, 4.0)
SESSION_S = sum(_PIECES_S)
_REFERENCE_PIECES = ((2,), (0,), (0, 3), (0, 3, 4), (0, 1, 2, 3, 4, 5))
# There are hundreds of processed conditions, so each hears less.
_PROCESSED_PIECES_S = (4.0, 4.0, 4.0)
_PROCESSED_REFERENCE_PIECES = ((0, 1, 2),)


@dataclass(frozen=True, eq=False)
class Session:
    """One speaker's speech from one sitting, without its silences."""

    speaker: str
    name: str
    audio: Audio


@dataclass(frozen=True)
class Condition:
    """With `families` of processing it is a random chain of those, which its name seeds."""

    name: str
    families: tuple[str, ...] = ()

    def carry(self, corpus: str, session: Session) -> Audio:
        """The device and line depend on the corpus alone, so that impostors share them."""
        audio = session.audio.cut(0, SESSION_S)
        shared, own = seeded(corpus, self.name), seeded(session.speaker, session.name, self.name)
        if self.families:
            return random_chain(self.families, shared).carry(audio, own)
        if self.name == AS_RECORDED:
            return audio
        line = Line(colour_db=random_colour(shared, depth_db=2))
        if self.name == "room":
            noise = steady_noise(shared)
            line = replace(line, room=random_room(own), noise=noise, snr_db=own.uniform(8, 24))
        else:
            band_hz = (shared.choice([100, 200, 300, 300, 300]), shared.uniform(3300, 3800))
            line = replace(line, band_hz=band_hz, mu_law=self.name == "landline")
        codecs = TELEPHONE_CODECS if self.name == "mobile" else (None, *WIDEBAND_CODECS)
        codec = codecs[shared.integers(len(codecs))]
        heard = line.carry(audio, own)
        return codec.carry(heard) if codec else heard


ORDINARY = tuple(map(Condition, (AS_RECORDED, "room", "landline", "mobile")))


def hear_domain(
    methods: Sequence[Method], corpus: str, condition: Condition, sessions: Sequence[Session]
) -> list[Domain]:
    """The sessions' samples for each method. Pieces that fail a gate are left out."""
    lengths_s = _PROCESSED_PIECES_S if condition.families else _PIECES_S
    groups = _PROCESSED_REFERENCE_PIECES if condition.families else _REFERENCE_PIECES
    heard = [_pieces(condition.carry(corpus, session), lengths_s) for session in sessions]
    # Wideband sides meet calls from the other conditions, or those that processing has narrowed.
    any_narrow = any(piece.quality.narrow for pieces in heard for piece in pieces.values())
    telephone = any_narrow if condition.families else condition.name == AS_RECORDED
    domains = [Domain(corpus, condition.name, condition.families, [], []) for _ in methods]
    for method, domain in zip(methods, domains, strict=True):
        for session, pieces in zip(sessions, heard, strict=True):
            _add_samples(domain, SideMaker(method), session, pieces, groups, telephone)
    return domains


def seeded(*labels: str) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(label.encode()) for label in labels])


def _pieces(audio: Audio, lengths_s: Sequence[float]) -> dict[int, Speech]:
    spans = pairwise(accumulate(lengths_s, initial=0.0))
    speeches = enumerate(find_speech(audio.cut(*span)) for span in spans)
    return {at: speech for at, speech in speeches if find_fault(speech.quality) is None}


def _add_samples(
    domain: Domain,
    maker: SideMaker,
    session: Session,
    pieces: dict[int, Speech],
    groups: Sequence[tuple[int, ...]],
    telephone: bool,
) -> None:
    """The probes are each piece, and the whole session."""
    labels = session.speaker, session.name
    for group in sorted({tuple(at for at in group if at in pieces) for group in groups} - {()}):
        side = maker.reference([pieces[at] for at in group], telephone=telephone)
        domain.references.append(Sample(side, *labels, sum(1 << at for at in group)))
    for at, piece in pieces.items():
        domain.probes.append(Sample(maker.probe(piece, telephone=telephone), *labels, 1 << at))
    if len(every := list(pieces.values())) > 1:
        if maker.method.symmetric:
            whole = maker.reference(every, telephone=telephone)
        else:
            whole = maker.probe(joined(every), telephone=telephone)
        domain.probes.append(Sample(whole, *labels, sum(1 << at for at in pieces)))
