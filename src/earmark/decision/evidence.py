"""How an attempt's speech adds up. The verifier and the evaluation share these rules.

Its parts are pooled into one probe, which is looked at each time that it has grown enough. So the
number of looks is bounded however the audio is cut up, and each look gets a share of the rate.
"""

from collections.abc import Sequence

import numpy as np

from earmark.decision.scorer import Scorer
from earmark.decision.side import Side
from earmark.decision.takes import MAX_PIECES, Take, reference_of
from earmark.methods import Method
from earmark.methods.embedding import unit

MOST_SPEECH_S = 30.0
MOST_RECORDINGS = 10
LEAST_TO_REJECT_S = 6.0
# A part is of the voice that was heard before unless its llr against that is under this.
LEAST_LLR_OF_ONE_VOICE = 0.0

_GROWTH = 1.4
_MOST_LOOKS = 12  # from 1 s to MOST_SPEECH_S, and one at the end
# Pooled looks share most of their speech, so an impostor who passes one tends to pass the next.
_POOLED_SHARE = 0.7
_COPY_COSINE = 0.97


def share_of_a_look(method: Method) -> float:
    return _POOLED_SHARE if method.symmetric else 1 / _MOST_LOOKS


def look_is_due(speech_s: float, looked_s: float) -> bool:
    return speech_s >= _GROWTH * looked_s


def pooled_probe(method: Method, probes: Sequence[Take]) -> Take:
    """A method whose probes cannot be merged judges the newest alone."""
    return pooled_take(method, probes) if method.symmetric else probes[-1]


def pooled_take(method: Method, takes: Sequence[Take]) -> Take:
    """In the band that holds most of their speech."""
    whole = reference_of(method, takes)
    calls_s = sum(take.quality.speech_s for take in takes if take.quality.narrow)
    if whole.telephone and calls_s > whole.quality.speech_s:
        whole = whole.telephone
    pieces = [p for take in takes for p in take.pieces if p.quality.narrow == whole.quality.narrow]
    longest = sorted(pieces, key=lambda piece: -piece.quality.speech_s)[:MAX_PIECES]
    return Take(whole.template, whole.quality, whole.telephone, tuple(longest))


def is_copy(scorer: Scorer, probe: Side, earlier: Sequence[Side]) -> bool:
    """Whether it is the same sound again, as far as templates can tell."""
    if (vectors := scorer.vectors([probe, *earlier])) is None:
        return any(each.quality == probe.quality for each in earlier)
    vectors = unit(vectors)
    return bool(np.any(vectors[1:] @ vectors[0] > _COPY_COSINE))
