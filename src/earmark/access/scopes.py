"""What each key may do, and be told."""

from typing import Any

from earmark.decision.verdict import Decision
from earmark.errors import EarmarkError, ForbiddenError
from earmark.store.keys import ApiKey
from earmark.verifier import Identification
from earmark.verifier.concealment import concealed

# Any action that is not here needs `admin`. One with None is for every key.
_LEAST_SCOPE = {
    "describe_key": None,
    "open_attempt": None,  # whose purpose is then one of these actions
    "read_attempt": None,
    "enroll": "enroll",
    "attempt": "prompt",
    "prompt": "prompt",
    "answer": "prompt",
    "verify": "verify",
    "identify": "verify",
}
# With scores, a lesser key could climb toward the threshold.
_FOR_EVERY_KEY = ("name", "verdict", "reason", "advice", "speech_seconds")


def least_scope(action: str) -> str | None:
    return _LEAST_SCOPE.get(action, "admin")


def is_admin(key: ApiKey | None) -> bool:
    return key is not None and key.allows("admin")


def disclosed(key: ApiKey, result: Decision | Identification) -> dict[str, Any]:
    """The fields of a result that this key may see."""
    if is_admin(key):
        return result.to_dict()
    told = concealed(result).to_dict()
    fields = {field: told[field] for field in _FOR_EVERY_KEY if field in told}
    if key.likeliest and "likeliest" in told:
        fields["likeliest"] = told["likeliest"]
    if result and result.turns is not None:
        # Other names may be locked. A decision has only the claimed one.
        accepted = told.get("name")
        fields["turns"] = [t for t in told["turns"] if t["name"] and accepted in (None, t["name"])]
    return fields


def may_search(key: ApiKey, group: str | None) -> bool:
    """A search counts toward no lockout, so a lesser key cannot choose whom it is aimed at."""
    return is_admin(key) or (group in key.groups if key.groups else group is None)


def require_rate_allowed(key: ApiKey, far: float | None, usual: float) -> None:
    if far is not None and far > usual and not is_admin(key):
        raise ForbiddenError(f"only an admin key can raise the false-accept rate above {usual:g}")


def disclosed_fault(key: ApiKey | None, error: EarmarkError) -> str:
    """The message for a fault of the service's own, which may name speakers, files and hosts."""
    return str(error) if is_admin(key) else "the service cannot answer now; its log has the cause"
