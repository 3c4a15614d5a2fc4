"""Voice access control over HTTP. All its state is in the store, so replicas can share one."""

from earmark.service.app import create_app
from earmark.service.limits import Limits

__all__ = ["Limits", "create_app"]
