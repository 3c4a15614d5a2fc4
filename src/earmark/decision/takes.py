"""A voiceprint is a list of takes: what each enrolment added. None holds any audio."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from earmark.decision.side import Side
from earmark.decision.templates import SideMaker, merged
from earmark.methods import Method
from earmark.packing import Arrays, pack, prefixed, unpack, within
from earmark.speech import Speech, pooled
from earmark.speech.pieces import pieces

MAX_PIECES = 4
ID_DIGITS = 8
_AMPLE_CALLS_S = 10
_KIND = "voiceprint"


@dataclass(frozen=True, eq=False, slots=True)
class Take(Side):
    """A reference, with a few `pieces` of its speech as probes.

    It gets its `id`, and its `time` in seconds since 1970, when it is stored.
    """

    pieces: tuple[Side, ...] = field(default=(), repr=False)
    id: str = "0" * ID_DIGITS
    time: float = 0.0
    trusted: bool = False


def make_take(
    maker: SideMaker, speeches: Sequence[Speech], *, telephone: bool = True, most: int = MAX_PIECES
) -> Take:
    """With up to `most` pieces and, for wideband speech, a `telephone` side."""
    seconds = np.array([each.quality.speech_s for each in speeches])
    if 2 * seconds[[each.quality.narrow for each in speeches]].sum() > seconds.sum():
        speeches = [maker.as_call(each) for each in speeches]  # which most of it is
    narrow = pooled([each.quality for each in speeches]).narrow
    own_band = [each for each in speeches if each.quality.narrow == narrow]
    probes = tuple(map(maker.piece, pieces(own_band, most)))  # first, as their pass serves both
    side = maker.reference(speeches, telephone=telephone)
    return Take(side.template, side.quality, side.telephone, probes)


def reference_of(method: Method, takes: Sequence[Take]) -> Side:
    """The takes as one reference. Calls go into its telephone side alone, if it has another."""
    wideband = [take for take in takes if not take.quality.narrow]
    calls = [call for take in takes if (call := take if take.quality.narrow else take.telephone)]
    # Takes in format 1 have no telephone side. A scrap of one would serve calls worse than they do.
    lacking_s = sum(take.quality.speech_s for take in wideband if not take.telephone)
    enough = sum(call.quality.speech_s for call in calls) >= min(lacking_s, _AMPLE_CALLS_S)
    telephone = merged(method, calls) if calls and enough else None
    if telephone and not wideband:
        old_s = sum(take.quality.speech_s for take in takes if take.uncanonical)
        return replace(telephone, uncanonical=2 * old_s > telephone.quality.speech_s)
    whole = merged(method, wideband)
    return Side(whole.template, whole.quality, telephone, has_calls=len(wideband) < len(takes))


def pieces_of(takes: Sequence[Take]) -> list[Side]:
    """The newest pieces in the band of the takes' reference."""
    narrow = all(take.quality.narrow for take in takes)
    every = [piece for take in takes if take.quality.narrow == narrow for piece in take.pieces]
    return every[-MAX_PIECES:]


def packed_takes(takes: Sequence[Take]) -> bytes:
    """All that varies is in arrays, so that voiceprints of one shape have one layout."""
    arrays: Arrays = {}
    for at, take in enumerate(takes):
        parts = prefixed("side", take.arrays())
        parts["labels"] = np.array([int(take.id, 16), take.time, take.trusted], np.float64)
        # Packed again, since most readers have no use for them.
        parts |= {
            f"pieces/{number}": np.frombuffer(piece.to_bytes(), np.uint8)
            for number, piece in enumerate(take.pieces)
        }
        arrays |= prefixed(str(at), parts)
    return pack(_KIND, {"takes": len(takes)}, arrays)


def unpacked_takes(packed: bytes, *, time: float = 0, with_pieces: bool = True) -> list[Take]:
    """Format 1 is one take without pieces or a telephone side, and is given this `time`."""
    with unpack(_KIND, packed) as (header, arrays):
        if header["version"] == 1:
            side, id = Side.from_arrays(arrays), hashlib.sha256(packed).hexdigest()[:ID_DIGITS]
            return [
                Take(side.template, side.quality, id=id, time=time, uncanonical=side.quality.narrow)
            ]
        if header["takes"] < 1:
            raise ValueError("no takes")
        return [_take(within(str(at), arrays), with_pieces) for at in range(header["takes"])]


def _take(arrays: Arrays, with_pieces: bool) -> Take:
    side, (number, time, trusted) = Side.from_arrays(within("side", arrays)), arrays["labels"]
    if not (0 <= number < 16**ID_DIGITS and 0 <= time < 2**37):  # a date must be able to show it
        raise ValueError("bad labels")
    packed = sorted(within("pieces", arrays).items()) if with_pieces else []
    probes = tuple(Side.from_bytes(piece.tobytes()) for _, piece in packed)
    labels = f"{int(number):0{ID_DIGITS}x}", float(time), bool(trusted)
    return Take(side.template, side.quality, side.telephone, probes, *labels)
