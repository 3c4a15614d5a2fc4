"""A method with its gates, normalisation and calibration: what gets deployed and measured."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from earmark.audio import MAX_SECONDS, Source, describe, load_audio
from earmark.decision.calibration import Calibration
from earmark.decision.enrolment import (
    enrollable,
    require_accepted,
    require_same_person,
    require_speech,
    scorable,
)
from earmark.decision.gates import find_fault
from earmark.decision.judge import Trials, judge_trials, score_trials
from earmark.decision.scorer import Scorer
from earmark.decision.side import Side
from earmark.decision.verdict import Decision, Scores, Verdict
from earmark.errors import CalibrationError, ModelError, UsageError
from earmark.features.quality import Quality, pooled
from earmark.features.speech import Speech, find_speech
from earmark.methods import Method, build_method
from earmark.models.catalogue import CATALOGUE
from earmark.models.runtime import open_model
from earmark.outputs import SAVED_SYSTEM, output_file
from earmark.packing import Arrays, Header, pack, unpack

DEFAULT_FAR = 0.001
# Every calibration supports this rate, so it serves until the calibration is chosen.
ANY_FAR = 0.5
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
        require_speech(speech)
        return Side(self.method.probe(speech.audio), speech.quality)

    def reference(self, speeches: Sequence[Speech]) -> Side:
        """No gates apply here either. `enrol` is the guarded form."""
        if not speeches:
            raise UsageError("a reference needs at least one recording")
        for speech in speeches:
            require_speech(speech)
        template = self.method.reference([speech.audio for speech in speeches])
        return Side(template, pooled([speech.quality for speech in speeches]))

    def merge(self, references: Sequence[Side]) -> Side:
        """Join references. Where `method.symmetric`, probes serve as references too."""
        if len(references) == 1:
            return references[0]
        template = self.method.merge([side.template for side in references])
        return Side(template, pooled([side.quality for side in references]))

    def enrol(
        self, speeches: Sequence[Speech], existing: Side | None = None, *, trusted: bool = False
    ) -> Side:
        """A reference that passed the gates, added to `existing`; or `UnusableSpeechError`.

        With `trusted`, the caller vouches for who speaks, and only the quality is checked.
        """
        speeches = enrollable(speeches, adding=existing is not None)
        probe = cache(self.probe)

        def reference(parts: Sequence[Speech]) -> Side:
            return (
                self.merge(list(map(probe, parts)))
                if self.method.symmetric
                else self.reference(parts)
            )

        together = len(speeches) > 1 and self._judges(pooled([each.quality for each in speeches]))
        if existing and not trusted:
            for speech in scorable(speeches):
                require_accepted(self.decide([existing], probe(speech))[0], speech)
        elif together and not trusted:
            first, *others = scorable(speeches)
            so_far = reference([first])
            for speech in others:
                require_same_person(self.decide([so_far], probe(speech))[0], speech, first)
                so_far = self.merge([so_far, reference([speech])])
        added = reference(speeches)
        return self.merge([existing, added]) if existing else added

    def _judges(self, quality: Quality) -> bool:
        """Whether a voiceprint in this band can get a verdict, from a probe in the same."""
        return self.calibration is not None and 2 * quality.narrow in self.calibration.boundaries

    def score(
        self, references: Sequence[Side], probes: Sequence[Side], trials: Trials | None = None
    ) -> Scores:
        """Every pair as (references, probes) matrices, or the `trials` given as two index arrays.

        A trial with a side that fails the gates keeps its score, and is a retry.
        """
        if not references or not probes:
            raise UsageError("scoring needs at least one reference and one probe")
        if self.calibration is None:
            return score_trials(Scorer(self.method), references, probes, trials)
        return judge_trials(self.calibration, self.far, references, probes, trials)

    def screen(self, speech: Speech) -> Decision | None:
        """The retry for speech that fails a probe's gates. None where it can be scored."""
        if (fault := find_fault(speech.quality)) is None:
            return None
        seconds = speech.quality.speech_s
        return Decision(Verdict.RETRY, fault.reason, fault.advice, None, None, self.name, seconds)

    def decide(self, references: Sequence[Side], probe: Side) -> list[Decision]:
        """One decision for each reference, on a probe that `screen` let through."""
        scores, seconds = self.score(references, [probe]), probe.quality.speech_s
        pairings = self.require_calibration().boundaries
        return [
            scores.decision(
                (row, 0),
                self.name,
                seconds,
                calibrated=side.quality.narrow + probe.quality.narrow in pairings,
            )
            for row, side in enumerate(references)
        ]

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
        """(sides, dims) of float32 whose dot products rank a gallery, if the method has them."""
        scorer = self.calibration.cohort.scorer if self.calibration else Scorer(self.method)
        return scorer.batch(sides) if scorer.has_vectors else None

    def to_bytes(self, method_settings: dict[str, Any] | None = None) -> bytes:
        """A saved system. It names its model file, unless other settings are given for it."""
        settings, arrays = self.calibration.parts() if self.calibration else (None, {})
        header = {
            "name": self.name,
            "method": method_settings or self.method.settings(),
            "fingerprint": self.fingerprint,
            "calibration": settings,
        }
        return pack("saved system", {**header, "sha256": _digest(header, arrays)}, arrays)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for `load_system`. It is private, since its cohort holds templates."""
        try:
            with output_file(path, SAVED_SYSTEM) as file:
                file.write(self.to_bytes())
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}") from None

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
            # One flipped bit in a threshold could let everyone in.
            if header["sha256"] != _digest(header, arrays):
                raise ValueError("damaged")
            method = method or build_method(_with_model_file(header["method"], model_file))
            calibration = None
            if header["calibration"] is not None and header["fingerprint"] == fingerprint(method):
                calibration = Calibration.from_parts(method, header["calibration"], arrays)
            return cls(str(header["name"]), method, calibration, far)


def _with_model_file(settings: dict[str, Any], file: str | None) -> dict[str, Any]:
    """A catalogue model whose file is not on this machine can come from the hub instead."""
    if settings["kind"] != "embedding":
        return settings
    saved = settings.get("file")
    gone = settings.get("model") and saved and not os.path.exists(saved)
    return {**settings, "file": own_file(settings, file) or (None if gone else saved)}


def own_file(settings: dict[str, Any], file: str | None) -> str | None:
    """`file`, unless it stands in for a download and these settings name a model in the package.

    So one EARMARK_MODEL_FILE can stay set while the method changes.
    """
    entry = CATALOGUE.get(str(settings.get("model")))
    if not file or entry is None or entry.hub:
        return file
    for name, other in CATALOGUE.items():
        with suppress(ModelError):
            if other.hub and open_model(name, file).weights_id in (name, other.hub.sha256):
                return None
    return file


def _digest(header: Header, arrays: Arrays) -> str:
    described = [header[name] for name in ("name", "method", "fingerprint", "calibration")]
    digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()
