"""Short clips of three synthetic voices, for the demo and for trying things out."""

from pathlib import Path

FOLDER = Path(__file__).parent / "clips"
VOICES = ("cori", "john", "ljspeech")
SILENCE = FOLDER / "silence.opus"
SPOKEN_DIGITS = "40729185"


def enrolment(voice: str) -> list[Path]:
    """Two clips, about 20 s together."""
    return [FOLDER / f"{voice}-enroll-{take}.opus" for take in (1, 2)]


def probes(voice: str) -> list[Path]:
    """Two clips of about 5 s, with other words than the enrolment's."""
    return [FOLDER / f"{voice}-probe-{take}.opus" for take in (1, 2)]


def digits(voice: str) -> Path:
    """The voice saying `SPOKEN_DIGITS`."""
    return FOLDER / f"{voice}-digits.opus"
