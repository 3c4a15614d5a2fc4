"""What stands between a decision and its caller: lockouts, quotas and the audit trail.

A verdict leaves only once it is counted and recorded. If the store fails, it does not leave.
"""

from dataclasses import replace
from math import ceil
from typing import NoReturn

from earmark.decision.verdict import Decision
from earmark.service.access import Caller
from earmark.service.problems import Problem
from earmark.verifier import Identification
from earmark.verifier.concealing import Result, not_accepted

_TELLING = ("mismatch", "nobody", "inconclusive", "ambiguous")


def require_unlocked(caller: Caller, action: str, name: str) -> None:
    if wait_s := caller.store.attempts.locked_for(name):
        _refuse_locked(caller, action, name, wait_s)


def settle(caller: Caller, action: str, name: str, decision: Decision) -> None:
    """Audio that was not scored tells nothing of the voiceprint, and is not counted."""
    with caller.store.database.write():
        scored = decision.score is not None
        wait_s = caller.store.attempts.settle(name, accepted=bool(decision)) if scored else 0
        if not wait_s:
            _record(caller, action, name, decision)
    if wait_s:
        _refuse_locked(caller, action, name, wait_s)


def spend_identification(caller: Caller) -> None:
    per_minute = caller.service.limits.identifications_per_minute
    if wait_s := caller.store.attempts.spend(caller.key.name, per_minute=per_minute):
        with caller.acting():
            caller.store.audit.record("identify", outcome="over_quota")
        detail = f"a key may identify {per_minute} times a minute"
        raise Problem(429, "over_quota", detail, wait_s=wait_s)


def settle_identification(caller: Caller, found: Identification) -> Identification:
    """A locked name is not let in this way either. A 429 would tell that the voice matched."""
    if found.name is not None and caller.store.attempts.locked_for(found.name):
        with caller.acting():
            caller.store.audit.record("identify", found.name, "locked")
        _count(caller, "identify", not_accepted(found))
        return not_accepted(replace(found, name=None))
    _record(caller, "identify", found.name, found)
    return not_accepted(found) if found.reason in _TELLING and not caller.is_admin else found


def _record(caller: Caller, action: str, name: str | None, result: Result) -> None:
    with caller.acting():
        caller.store.audit.record(action, name, result.verdict.value, result.reason)
    _count(caller, action, result)


def _count(caller: Caller, action: str, result: Result) -> None:
    """Anyone may read the metrics, so they show what the least key would be told."""
    if result.reason in _TELLING:
        result = not_accepted(result)
    caller.service.metrics.verdicts.labels(action, result.verdict.value, result.reason).inc()


def _refuse_locked(caller: Caller, action: str, name: str, wait_s: float) -> NoReturn:
    with caller.acting():
        caller.store.audit.record(action, name, "locked")
    detail = f"too many failed attempts for this name; wait {ceil(wait_s)} s"
    raise Problem(429, "locked", detail, wait_s=wait_s)
