"""A method with its gates and calibration: what gets deployed and measured."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from earmark.decision.admission import admit
from earmark.decision.calibration import Calibration
from earmark.decision.gates import SEARCHED_PROBE_S, SEVERAL_VOICES, find_fault
from earmark.decision.population import Claims, Member, Population, speakers_needed
from earmark.decision.rule import ONE_TRIAL, Query
from earmark.decision.scorer import Scorer
from earmark.decision.side import Side
from earmark.decision.takes import Take, make_take
from earmark.decision.templates import SideMaker
from earmark.decision.trials import Trials, decide_trials
from earmark.decision.verdict import Decision, Scores, Verdict
from earmark.errors import CalibrationError, UsageError
from earmark.methods import Method
from earmark.speech import Speech
from earmark.speech.front_end import front_end_identity
from earmark.turns import has_several_voices

DEFAULT_FAR = 0.001


def fingerprint(method: Method) -> str:
    identity = json.dumps([front_end_identity(), method.identity()], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class System:
    """A method with its gates and calibration, from `load_system`. Threads may share it.

    Verdicts come from the calibration, and from the population in any `claims` that a store
    passes. With neither, a system only scores.

    Attributes:
        name: What results and voiceprints call it.
        method: Turns speech into templates, and scores them.
        calibration: Turns scores into verdicts.
        far: The share of impostors' attempts that may be accepted.

    Examples:
        >>> earmark.load_system("builtin").at(0.01).far
        0.01
    """

    name: str
    method: Method
    calibration: Calibration | None = None
    far: float = DEFAULT_FAR

    def __post_init__(self) -> None:
        if not 0 < self.far < 1:
            raise UsageError(f"the false-accept rate must be between 0 and 1, not {self.far:g}")

    @cached_property
    def fingerprint(self) -> str:
        """Of the method, front end and weights. Calibration is outside it."""
        return fingerprint(self.method)

    @cached_property
    def scorer(self) -> Scorer:
        return self.calibration.cohort.scorer if self.calibration else Scorer(self.method)

    @property
    def lowest_far(self) -> float:
        return self.calibration.lowest_far if self.calibration else Population.LOWEST_FAR

    def at(self, far: float) -> "System":
        """At another false-accept rate. Raises `CalibrationError` if that is not supported."""
        system = replace(self, far=far)
        if self.calibration:
            system.require_thresholds()
        return system

    def has_thresholds(self, claims: Claims | None = None) -> bool:
        return self.calibration is not None or not speakers_needed(claims and claims.population)

    def require_thresholds(self, claims: Claims | None = None) -> None:
        if not self.has_thresholds(claims):
            more = speakers_needed(claims and claims.population)
            raise CalibrationError(
                f"{self.name} has no calibration, so its verdicts need a store with {more} more "
                f"speaker{'s' * (more > 1)}; or run 'earmark calibrate' on labelled recordings"
            )
        if self.far < self.lowest_far:
            raise CalibrationError(
                f"{self.name} supports false-accept rates down to {self.lowest_far:g}, "
                f"not {self.far:g}"
            )

    def verify(
        self,
        reference: Side,
        speech: Speech,
        claims: Claims | None = None,
        query: Query = ONE_TRIAL,
        *,
        one_voice: bool = False,
    ) -> Decision:
        """Gates, then a probe in the reference's band, then its score against the thresholds."""
        self.require_thresholds(claims)
        maker = SideMaker(self.method)
        if (retry := self.screen(speech, maker, one_voice=one_voice)) is not None:
            return retry
        return self.decide([reference], maker.probe_for(reference, speech), claims, query)[0]

    def query(self, far: float | None) -> Query:
        """For one call at a rate of its own. Raises `UsageError` if that is not supported."""
        if far is not None and not self.lowest_far <= far < 1:
            raise UsageError(
                f"the false-accept rate must be from {self.lowest_far:g} to under 1, not {far:g}"
            )
        return Query(far=far)

    def compare(self, first: Speech, second: Speech) -> Decision:
        """`first` is the reference. A probe's gates apply to both."""
        self.require_thresholds()
        maker = SideMaker(self.method)
        if (retry := self.screen(first, maker)) is not None:
            return retry
        reference = maker.reference([first], telephone=second.quality.narrow)
        return self.verify(reference, second)

    def screen(
        self, speech: Speech, maker: SideMaker | None = None, *, one_voice: bool = False
    ) -> Decision | None:
        """The retry for speech that fails a probe's gates. None where it can be scored.

        A `maker` keeps the work for a later probe. `one_voice` says that the speech is of one
        voice's turns already.
        """
        fault, seconds = find_fault(speech.quality), speech.quality.speech_s
        if not (fault or one_voice) and seconds >= SEARCHED_PROBE_S:
            crowded = self._has_several_voices(speech, maker or SideMaker(self.method))
            fault = SEVERAL_VOICES if crowded else None
        if fault is None:
            return None
        return Decision(Verdict.RETRY, fault.reason, fault.advice, None, None, self.name, seconds)

    def probe(self, speech: Speech) -> Side:
        """No gates apply here: it fails only where there is too little to make a template of."""
        return SideMaker(self.method).probe(speech)

    def reference(self, speeches: Sequence[Speech]) -> Side:
        """No gates apply here either. `enrol` is the guarded form."""
        return SideMaker(self.method).reference(speeches)

    def decide(
        self,
        references: Sequence[Side],
        probe: Side,
        claims: Claims | None = None,
        query: Query = ONE_TRIAL,
    ) -> list[Decision]:
        """One decision for each reference, on a probe that `screen` let through."""
        self.require_thresholds(claims)
        scores = self.score(references, [probe], claims=claims, query=query)
        seconds = probe.quality.speech_s
        processed = not scores.accepted.all() and self.scorer.sounds_processed(probe)
        return [
            scores.decision((row, 0), self.name, seconds, processed=processed)
            for row in range(len(references))
        ]

    def score(
        self,
        references: Sequence[Side],
        probes: Sequence[Side],
        trials: Trials | None = None,
        *,
        claims: Claims | None = None,
        query: Query = ONE_TRIAL,
    ) -> Scores:
        """Every pair as (references, probes) matrices, or the `trials` given as two index arrays.

        Each gets its share of the `query`'s rate. The gates are the caller's to apply.
        """
        if not references or not probes:
            raise UsageError("scoring needs at least one reference and one probe")
        if self.has_thresholds(claims):
            self.require_thresholds(claims)
        return decide_trials(
            self.scorer, self.calibration, self.far, query, references, probes, trials, claims
        )

    def enrol(
        self,
        speeches: Sequence[Speech],
        existing: Side | None = None,
        *,
        trusted: bool = False,
        claims: Claims | None = None,
    ) -> Take:
        """A take of the recordings, for a new voiceprint or for the `existing` reference.

        With `trusted`, the caller vouches for who speaks, and only the gates apply. Raises
        `UnusableSpeechError` if they cannot be enrolled.
        """
        maker = SideMaker(self.method)
        admitted = self.admit(speeches, maker, existing, trusted=trusted, claims=claims)
        return make_take(maker, admitted)

    def admit(
        self,
        speeches: Sequence[Speech],
        maker: SideMaker,
        existing: Side | None = None,
        *,
        trusted: bool = False,
        claims: Claims | None = None,
    ) -> list[Speech]:
        """The checks of `enrol` alone. With no thresholds, a new name goes unchecked."""

        def decide(reference: Side, probe: Side) -> Decision:
            return self.decide([reference], probe, claims if existing else None)[0]

        checked = not trusted and (existing is not None or self.has_thresholds())
        return admit(
            speeches, maker, self._has_several_voices, decide if checked else None, existing
        )

    def population(self, members: Sequence[Member]) -> Population:
        """Of a store that holds these voiceprints."""
        return Population(self.scorer, members)

    def search_vectors(self, sides: Sequence[Side]) -> np.ndarray | None:
        """(sides, dims) of float32 whose dot products rank a gallery, if the method has them."""
        return self.scorer.batch(sides) if self.scorer.has_vectors else None

    def _has_several_voices(self, speech: Speech, maker: SideMaker | None) -> bool:
        return has_several_voices(speech, partial(self.scorer.embed_parts, speech, maker))
