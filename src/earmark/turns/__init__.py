"""Who speaks when, without knowing who anybody is."""

from earmark.turns.diarisation import Embed, Progress, find_turns, has_several_voices
from earmark.turns.timeline import Timeline
from earmark.turns.voices import Voices

__all__ = ["Embed", "Progress", "Timeline", "Voices", "find_turns", "has_several_voices"]
