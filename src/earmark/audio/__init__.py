"""The one way in for audio: decode by content, pick the channel, resample."""

from earmark.audio.decode import Source, describe, load_audio
from earmark.audio.limits import MAX_SECONDS
from earmark.audio.samples import RATE, Audio

__all__ = ["MAX_SECONDS", "RATE", "Audio", "Source", "describe", "load_audio"]
