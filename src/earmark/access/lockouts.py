"""The one way in which a locked name is refused."""

from earmark.errors import LockedError
from earmark.store.audit import Audit


def refuse_if_locked(audit: Audit, actor: str, action: str, name: str, wait_s: float) -> None:
    """Call it outside any transaction, which the error would undo along with the event."""
    if wait_s:
        audit.record(actor, action, name, "locked")
        raise LockedError("failed attempts for this name", wait_s)
