"""Who is this, among all the enrolled?"""

import threading
from collections import defaultdict
from dataclasses import dataclass

from earmark.decision.side import Side
from earmark.decision.takes import reference_of
from earmark.decision.templates import SideMaker
from earmark.decision.verdict import Decision, Verdict
from earmark.reasons import Reason
from earmark.speech import Speech
from earmark.store import Store
from earmark.store.records import Speaker, StoredVoiceprint
from earmark.system import System
from earmark.verifier.index import Index
from earmark.verifier.pages import references_of
from earmark.verifier.populations import Populations
from earmark.verifier.results import Candidate, Identification
from earmark.verifier.systems import Systems
from earmark.verifier.voiceprints import takes_of

# The search ranks by voice alone, and a decision weighs quality too: so it gets more than it shows.
_SPARE_CANDIDATES = 48


@dataclass(frozen=True)
class _Trial:
    name: str
    decision: Decision


class Gallery:
    """An index for each fingerprint in the store, kept current through its change feed."""

    def __init__(self, store: Store, systems: Systems, populations: Populations) -> None:
        self._store, self._systems, self._populations = store, systems, populations
        self._lock = threading.Lock()
        self._serial = 0
        self._indexes: dict[str, tuple[Speaker, Index]] = {}

    def identify(self, speech: Speech, top: int) -> Identification:
        """Each of N speakers gets an Nth of the false-accept rate, so the query keeps it."""
        seconds = speech.quality.speech_s
        makers: dict[System, SideMaker] = {}
        while True:
            with self._lock:
                indexes = self._catch_up()
                unheard = [index.system for index in indexes if index.system not in makers]
                if not unheard:
                    size = sum(map(len, indexes))
                    count = top + _SPARE_CANDIDATES
                    nearest = {
                        i.system: i.nearest(makers[i.system].probe(speech), count) for i in indexes
                    }
            for system in unheard:  # outside the lock, since this is the slow part
                system.require_thresholds(self._populations.claims(system))
                if (retry := system.screen(speech)) is not None:
                    return Identification(
                        None, retry.verdict, retry.reason, retry.advice, (), seconds
                    )
                makers[system] = SideMaker(system.method)
                makers[system].probe(speech)
            if not unheard and (trials := self._decide(nearest, speech, makers, size)) is not None:
                too_many = any(size > system.largest_gallery for system in nearest)
                return _conclude(trials, too_many, top, seconds)

    def _decide(
        self,
        nearest: dict[System, list[int]],
        speech: Speech,
        makers: dict[System, SideMaker],
        size: int,
    ) -> list[_Trial] | None:
        """None if a candidate has changed since the search."""
        trials: list[_Trial] = []
        for system, serials in nearest.items():
            found = self._store.voiceprints.by_serial(serials)
            if len(found) < len(serials):
                return None
            now = self._store.database.clock()
            strict = system.at(max(system.far / size, system.lowest_far))
            by_form: dict[object, dict[str, Side]] = defaultdict(dict)  # each form has its probe
            for each in found:
                if not each.speaker.expired(now):
                    side = reference_of(system.method, takes_of(each, with_pieces=False))
                    by_form[side.quality.narrow, side.uncanonical][each.speaker.name] = side
            for named in by_form.values():
                references, claims = [*named.values()], self._populations.claims(system, *named)
                probe = makers[system].probe_for(references[0], speech)
                trials += map(_Trial, named, strict.decide(references, probe, claims))
        return trials

    def _catch_up(self) -> list[Index]:
        self._follow_feed()
        if any(self._systems.for_speaker(s) is not i.system for s, i in self._indexes.values()):
            self._serial, self._indexes = 0, {}  # a new calibration may move every search vector
            self._follow_feed()
        return [index for _, index in self._indexes.values()]

    def _follow_feed(self) -> None:
        while changes := self._store.voiceprints.changes(self._serial):
            groups: dict[str, list[StoredVoiceprint]] = defaultdict(list)
            for voiceprint in changes.added:
                groups[voiceprint.speaker.fingerprint].append(voiceprint)
            try:
                for group in groups.values():
                    self._add(group)
                for fingerprint, (_, index) in list(self._indexes.items()):
                    if changes.removed:
                        index.remove(changes.removed)
                    if not len(index):
                        del self._indexes[fingerprint]
            except BaseException:
                self._serial, self._indexes = 0, {}  # half a page must not be applied twice
                raise
            self._serial = changes.serial

    def _add(self, group: list[StoredVoiceprint]) -> None:
        speaker = group[0].speaker
        if speaker.fingerprint not in self._indexes:
            self._indexes[speaker.fingerprint] = speaker, Index(self._systems.for_speaker(speaker))
        _, index = self._indexes[speaker.fingerprint]
        index.add([each.serial for each in group], references_of(index.system.method, group))


def _conclude(trials: list[_Trial], too_many: bool, top: int, seconds: float) -> Identification:
    """Scores of different methods do not compare; their llrs do."""
    trials.sort(key=lambda trial: (not trial.decision, -(trial.decision.llr or 0), trial.name))
    candidates = tuple(
        Candidate(t.name, t.decision.score or 0.0, t.decision.llr or 0.0, t.decision.method)
        for t in trials[:top]
    )
    accepted = [trial for trial in trials if trial.decision]
    open_ones = accepted or [trial for trial in trials if trial.decision.verdict is Verdict.RETRY]
    if too_many:
        advice = "Too many are enrolled to accept one by voice alone. Give a name, and verify it."
        return Identification(
            None, Verdict.RETRY, Reason.TOO_MANY_SPEAKERS, advice, candidates, seconds
        )
    if len(accepted) > 1:
        advice = "More than one enrolled voice matches. Give a name, and verify it."
        return Identification(None, Verdict.RETRY, Reason.AMBIGUOUS, advice, candidates, seconds)
    if not open_ones:
        return Identification(None, Verdict.REJECT, Reason.NOBODY, None, candidates, seconds)
    best = open_ones[0].decision
    name = open_ones[0].name if best else None
    return Identification(name, best.verdict, best.reason, best.advice, candidates, seconds)
