"""Where a recording has speech, and how well it is heard."""

from earmark.speech.detection import SpeechDetector, find_speech, listen
from earmark.speech.quality import Quality, pooled
from earmark.speech.speech import Segment, Speech, Turn, joined, origin_of
from earmark.speech.telephone import narrowed

__all__ = [
    "Quality",
    "Segment",
    "Speech",
    "SpeechDetector",
    "Turn",
    "find_speech",
    "joined",
    "listen",
    "narrowed",
    "origin_of",
    "pooled",
]
