"""A method with its gates, normalisation and calibration: what gets deployed and measured."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from earmark.audio import MAX_SECONDS, Source, describe, load_audio
from earmark.decision.calibration import Calibration
from earmark.decision.gates import ENROLMENT_SPEECH_S, find_fault
from earmark.decision.side import Side
from earmark.decision.verdict import Decision, Scores, Verdict
from earmark.errors import CalibrationError, UnusableSpeechError, UsageError
from earmark.features.quality import pooled
from earmark.features.speech import Speech, find_speech
from earmark.methods import Embedding, Method, build_method
from earmark.methods.embedding import stack, unit
from earmark.packing import pack, unpack

DEFAULT_FAR = 0.001
# Raised by any change to speech detection or features that would move stored templates.
_FRONT_END_VERSION = 1


def listen(
    source: Source, *, channel: int | None = None, max_seconds: float = MAX_SECONDS
) -> Speech:
    """Decode a recording, find its speech and measure it. The same for every system."""
    audio = load_audio(source, channel=channel, max_seconds=max_seconds)
    return find_speech(audio, describe(source))


def fingerprint(method: Method) -> str:
    identity = json.dumps([_FRONT_END_VERSION, method.identity()], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class System:
    """Immutable, and safe to share between threads. Without a calibration it only scores."""

    name: str
    method: Method
    calibration: Calibration | None = None
    far: float = DEFAULT_FAR

    def __post_init__(self) -> None:
        if not 0 < self.far < 1:
            raise UsageError(f"the false-accept rate must be between 0 and 1, not {self.far:g}")
        if self.calibration and self.far < self.calibration.lowest_far:
            raise CalibrationError(
                f"the calibration of {self.name} supports false-accept rates down to "
                f"{self.calibration.lowest_far:g}, not {self.far:g}"
            )

    @cached_property
    def fingerprint(self) -> str:
        """Of the method, front end and weights. Calibration is outside it."""
        return fingerprint(self.method)

    @property
    def largest_gallery(self) -> int:
        """The most references among which one query can be accepted at this false-accept rate."""
        return int(self.far / self.require_calibration().lowest_far * (1 + 1e-9))

    def at(self, far: float) -> "System":
        return replace(self, far=far)

    def require_calibration(self) -> Calibration:
        if self.calibration is None:
            raise CalibrationError(
                f"{self.name} has no calibration for these weights, so it gives no verdicts: "
                "run 'earmark calibrate' on labelled recordings"
            )
        return self.calibration

    def probe(self, speech: Speech) -> Side:
        """No gates apply here: it fails only where there is too little to make a template of."""
        _require_speech(speech)
        return Side(self.method.probe(speech.audio), speech.quality)

    def reference(self, speeches: Sequence[Speech]) -> Side:
        """No gates apply here either. `enrol` is the guarded form."""
        for speech in speeches:
            _require_speech(speech)
        template = self.method.reference([speech.audio for speech in speeches])
        return Side(template, pooled([speech.quality for speech in speeches]))

    def merge(self, references: Sequence[Side]) -> Side:
        """Join references. Where `method.symmetric`, probes serve as references too."""
        if len(references) == 1:
            return references[0]
        template = self.method.merge([side.template for side in references])
        return Side(template, pooled([side.quality for side in references]))

    def enrol(self, speeches: Sequence[Speech], existing: Side | None = None) -> Side:
        """A reference that passed the gates, added to `existing`; or `UnusableSpeechError`."""
        for speech in speeches:
            _require_quality(speech.origin, speech.quality, 0.2)
        added = self.reference(speeches)
        reference = self.merge([existing, added]) if existing else added
        origins = ", ".join(speech.origin for speech in speeches)
        _require_quality(origins, reference.quality, ENROLMENT_SPEECH_S)
        return reference

    def score(
        self,
        references: Sequence[Side],
        probes: Sequence[Side],
        trials: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> Scores:
        """Every pair as (references, probes) matrices, or the `trials` given as two index arrays.

        A trial with a side that fails the gates keeps its score, and is a retry.
        """
        raw = self.method.score([s.template for s in references], [s.template for s in probes])
        rows, columns = trials or np.ogrid[: len(references), : len(probes)]
        score = raw[rows, columns]
        if self.calibration is None:
            return Scores(score)
        passed = [
            np.array([find_fault(s.quality) is None for s in x]) for x in (references, probes)
        ]
        usable = passed[0][rows] & passed[1][columns]
        accepted = usable & (score > self.calibration.threshold(self.far))
        rejected = usable & ~accepted & (score < self.calibration.reject_below)
        return Scores(score, np.polyval(self.calibration.llr_line, score), accepted, rejected)

    def screen(self, speech: Speech) -> Decision | None:
        """The retry for speech that fails a probe's gates. None where it can be scored."""
        if (fault := find_fault(speech.quality)) is None:
            return None
        seconds = speech.quality.speech_s
        return Decision(Verdict.RETRY, fault.reason, fault.advice, None, None, self.name, seconds)

    def decide(self, references: Sequence[Side], probe: Side) -> list[Decision]:
        """One decision for each reference, on a probe that `screen` let through."""
        self.require_calibration()
        scores = self.score(references, [probe])
        assert (
            scores.llr is not None and scores.accepted is not None and scores.rejected is not None
        )
        decisions = []
        for row in range(len(references)):
            outcome: tuple[Verdict, str, str | None]
            if scores.accepted[row, 0]:
                outcome = (Verdict.ACCEPT, "match", None)
            elif scores.rejected[row, 0]:
                outcome = (Verdict.REJECT, "mismatch", None)
            else:
                outcome = (
                    Verdict.RETRY,
                    "inconclusive",
                    "Speak again, for longer and close to the microphone.",
                )
            figures = float(scores.score[row, 0]), float(scores.llr[row, 0])
            decisions.append(Decision(*outcome, *figures, self.name, probe.quality.speech_s))
        return decisions

    def verify(self, reference: Side, speech: Speech) -> Decision:
        self.require_calibration()
        if (retry := self.screen(speech)) is not None:
            return retry
        return self.decide([reference], self.probe(speech))[0]

    def compare(self, first: Speech, second: Speech) -> Decision:
        """`first` is the reference. A probe's gates apply to both."""
        self.require_calibration()
        if (retry := self.screen(first)) is not None:
            return retry
        return self.verify(self.reference([first]), second)

    def search_vectors(self, sides: Sequence[Side]) -> np.ndarray | None:
        """(sides, dims) of float32 whose dot products rank a gallery; None if the method has none."""
        if not isinstance(self.method, Embedding):
            return None
        return unit(stack([side.template for side in sides]))

    def to_bytes(self) -> bytes:
        """A saved system. It names its model file, and does not hold it."""
        settings, arrays = self.calibration.parts() if self.calibration else (None, {})
        header = {
            "name": self.name,
            "method": self.method.settings(),
            "fingerprint": self.fingerprint,
            "calibration": settings,
        }
        return pack("saved system", header, arrays)

    @classmethod
    def from_bytes(
        cls,
        packed: bytes,
        *,
        method: Method | None = None,
        model_file: str | None = None,
        far: float = DEFAULT_FAR,
    ) -> "System":
        """The calibration is dropped if the method's weights are not those it was fitted to."""
        with unpack("saved system", packed) as (header, arrays):
            moved = (
                {"file": model_file}
                if model_file and header["method"]["kind"] == "embedding"
                else {}
            )
            method = method or build_method({**header["method"], **moved})
            calibration = None
            if header["calibration"] is not None and header["fingerprint"] == fingerprint(method):
                calibration = Calibration.from_parts(header["calibration"], arrays)
            return cls(str(header["name"]), method, calibration, far)


def _require_speech(speech: Speech) -> None:
    if not speech.quality.speech_s:
        _require_quality(speech.origin, speech.quality, 0)


def _require_quality(origin: str, quality, min_speech_s: float) -> None:
    if fault := find_fault(quality, min_speech_s=min_speech_s):
        raise UnusableSpeechError(f"{origin}: {fault.advice}", fault.reason)
