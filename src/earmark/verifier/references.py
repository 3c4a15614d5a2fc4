"""Between a system's references and the store's voiceprints."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from earmark.audio import RATE, Audio
from earmark.decision.side import Side
from earmark.errors import FormatError, UsageError
from earmark.features.speech import Speech
from earmark.store.names import canonical_note
from earmark.store.records import Speaker, Voiceprint, moment
from earmark.system import System


@dataclass(frozen=True)
class Terms:
    """When a voiceprint is made, and on what terms. None keeps the earlier, unless `clear`."""

    now: datetime
    consent: str | None
    expires: datetime | None
    clear: bool = False

    @classmethod
    def of(
        cls, now: float, consent: str | None, expires: datetime | timedelta | None, clear: bool
    ) -> "Terms":
        end = None
        if expires is not None:
            if not isinstance(expires, datetime | timedelta):
                raise UsageError("an expiry must be a datetime or a timedelta")
            try:
                at = expires if isinstance(expires, datetime) else moment(now) + expires
                end = moment(at.timestamp())
            except (OverflowError, ValueError):
                raise UsageError("the expiry is out of range") from None
            if end <= moment(now):
                raise UsageError(f"the expiry {end:%Y-%m-%d %H:%M} UTC has already passed")
        return cls(moment(now), canonical_note(consent) if consent else None, end, clear)


def voiceprint_of(
    name: str, reference: Side, system: System, terms: Terms, earlier: Speaker | None = None
) -> Voiceprint:
    kept = None if terms.clear else earlier
    speaker = Speaker(
        name,
        system.name,
        system.fingerprint,
        round(reference.quality.speech_s, 2),
        created=earlier.created if earlier else terms.now,
        updated=terms.now,
        expires=terms.expires or (kept.expires if kept else None),
        consent=terms.consent or (kept.consent if kept else None),
    )
    return Voiceprint(speaker, reference.to_bytes())


def reference_of(voiceprint: Voiceprint) -> Side:
    try:
        return Side.from_bytes(voiceprint.data)
    except FormatError as error:
        raise FormatError(f"{voiceprint.speaker.name!r}: {error}") from None


class Specimen:
    """What a system makes of noise: the pattern that references from outside must fit."""

    def __init__(self, system: System, like: Side) -> None:
        noise = np.random.default_rng(0).normal(0, 0.1, 2 * RATE)
        speech = Speech(Audio(noise, RATE), like.quality)
        self._system = system
        self._reference, self._probe = system.reference([speech]), system.probe(speech)

    def fits(self, references: Sequence[Side]) -> bool:
        """Whether they can all be scored and added to, with finite results."""
        pattern = self._reference
        if any(_kinds(each) != _kinds(pattern) for each in references):
            return False
        try:
            with np.errstate(all="raise", under="ignore"):
                # A codebook may be smaller than the pattern's; a vector may not.
                odd = [each for each in references if _shapes(each) != _shapes(pattern)]
                merged = [self._system.merge([pattern, each]) for each in odd]
                scores = self._system.score([pattern, *references, *merged], [self._probe])
        except (ValueError, LookupError, TypeError, ArithmeticError):
            return False
        return all(np.isfinite(x).all() for x in (scores.score, scores.llr) if x is not None)


def _kinds(side: Side) -> dict[str, object]:
    return {name: (array.dtype, array.ndim) for name, array in side.template.items()}


def _shapes(side: Side) -> dict[str, object]:
    return {name: array.shape for name, array in side.template.items()}
