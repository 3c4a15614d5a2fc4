"""What a caller from outside may do and learn, whatever protocol brings them."""

from earmark.access.gatekeeper import Gatekeeper

__all__ = ["Gatekeeper"]
