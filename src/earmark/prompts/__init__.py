"""Random digits to be read aloud, and the check that they were."""

from earmark.prompts.digits import Heard, Recogniser, new_digits, require_recogniser, says

__all__ = ["Heard", "Recogniser", "new_digits", "require_recogniser", "says"]
