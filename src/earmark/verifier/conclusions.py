"""One answer from many: from the decisions on several candidates, or on a recording's voices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import log

import numpy as np

from earmark.decision.verdict import Decision, Verdict
from earmark.reasons import Reason
from earmark.speech import Speech
from earmark.turns import Voices
from earmark.verifier.results import Candidate, Identification, Result

# It is nobody if a stranger explains the speech this many times better than the enrolled do.
_NOBODY_LLR = -log(50)


def identification_of(
    decisions: Mapping[str, Decision], speakers: int, top: int, seconds: float
) -> Identification:
    """From the decisions on the best of so many `speakers`, whose llrs compare across methods."""
    if not decisions:
        return Identification(None, Verdict.REJECT, Reason.NOBODY, None, (), seconds)
    ranked = sorted(
        (Candidate(name, d.score or 0.0, d.llr or 0.0, d.method) for name, d in decisions.items()),
        key=lambda each: (not decisions[each.name], -each.llr, -each.score, each.name),
    )
    total = float(np.logaddexp.reduce([each.llr for each in ranked]))
    ranking = tuple(ranked[:top]), seconds, ranked[0].name, float(np.exp(ranked[0].llr - total))
    open_ones = [d for each in ranked if (d := decisions[each.name]).verdict is not Verdict.REJECT]
    if sum(map(bool, open_ones)) > 1:
        advice = "More than one enrolled voice matches. Give a name, and verify it."
        return Identification(None, Verdict.RETRY, Reason.AMBIGUOUS, advice, *ranking)
    unlikely = total - log(speakers) < _NOBODY_LLR
    if not open_ones or (unlikely and all(d.reason is Reason.INCONCLUSIVE for d in open_ones)):
        return Identification(None, Verdict.REJECT, Reason.NOBODY, None, *ranking)
    best = open_ones[0]
    name = ranked[0].name if best else None
    return Identification(name, best.verdict, best.reason, best.advice, *ranking)


def best_of_voices(
    results: Sequence[Result], names: Sequence[str | None], voices: Voices, whole: Speech
) -> Result:
    """From each voice's result and name. It is a `reject` only if every voice is rejected."""
    best = max(results, key=_promise)
    doubts = [each for each in results if each.verdict is Verdict.RETRY]
    if best.verdict is Verdict.REJECT and doubts:
        # Not the gate's own reason, which would tell any caller that the rest were far off.
        advice = doubts[0].advice
        best = replace(best, verdict=Verdict.RETRY, reason=Reason.INCONCLUSIVE, advice=advice)
    return replace(best, speech_seconds=whole.quality.speech_s, turns=voices.named(names))


def _promise(result: Decision | Identification) -> tuple[bool, bool, bool, float]:
    """What was scored comes before what was not, so that it counts toward a lockout."""
    if isinstance(result, Decision):
        llr = result.llr
    else:
        llr = result.candidates[0].llr if result.candidates else None
    return bool(result), llr is not None, result.verdict is Verdict.RETRY, llr or 0
