"""How failures are counted toward a lock, and what the caller and the audit trail are told."""

from typing import Any

from earmark.errors import LockedError
from earmark.store import Store
from earmark.store.guesses import Standing

_NOW_LOCKED = "That did not pass, and after so many failed tries the name is locked for a while."


class Lockouts:
    def __init__(self, store: Store) -> None:
        self._store = store

    def require_unlocked(self, actor: str, action: str, name: str, *, counted: int = 0) -> None:
        self.refuse_if(self._store.guesses.locked_for(name, counted=counted), actor, action, name)

    def refuse_if(self, wait_s: float, actor: str, action: str, name: str) -> None:
        """Call it outside any transaction, which the error would undo along with the event."""
        if wait_s:
            self._store.audit.record(actor, action, name, "locked")
            raise LockedError("failed attempts for this name", wait_s)

    def after_failure(self, actor: str, name: str) -> Standing:
        """Records any lock that it began. Call it in the transaction that counted it."""
        if (standing := self._store.guesses.standing(name)).wait_s:
            self._store.audit.record(actor, "lock", name, reason=f"{standing.locked_seconds} s")
        return standing

    def unlock(self, actor: str, name: str) -> bool:
        """Whether there was a lock, on tries or on prompts. Failures are forgotten either way."""
        store = self._store
        with store.database.write():
            was_locked = bool(store.guesses.locked_for(name)) or store.prompts.are_used_up(name)
            store.guesses.forgive(name)
            store.audit.record(actor, "unlock", name, "done" if was_locked else "not_locked")
        return was_locked


def told_of(standing: Standing | None) -> dict[str, Any]:
    """Fields to lay over a result. Only a caller whose failure was counted has a `standing`: one
    that could be read for free would show when the name's owner gets in."""
    if standing is None:
        return {"tries_left": None, "locked_seconds": 0}
    fields = {"tries_left": standing.tries_left, "locked_seconds": standing.locked_seconds}
    return fields | {"advice": _NOW_LOCKED} if standing.wait_s else fields
