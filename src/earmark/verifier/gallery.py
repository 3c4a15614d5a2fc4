"""Who is this, among the enrolled? The indexes pick candidates, and each gets a full decision."""

from collections import defaultdict

from earmark.audio import Audio
from earmark.decision.rule import Query
from earmark.decision.side import Side
from earmark.decision.takes import reference_of
from earmark.decision.templates import SideMaker
from earmark.decision.verdict import Decision
from earmark.errors import UnusableSpeechError
from earmark.speech import Speech
from earmark.store import Store
from earmark.system import System
from earmark.turns import Embed, Progress, Timeline, Voices
from earmark.verifier.conclusions import best_of_voices, identification_of
from earmark.verifier.index import Index
from earmark.verifier.indexes import Indexes
from earmark.verifier.populations import Populations
from earmark.verifier.results import Identification
from earmark.verifier.systems import Systems
from earmark.verifier.voiceprints import takes_of

# The search ranks by voice alone, and a decision weighs quality too: so it gets more than it shows.
_SPARE_CANDIDATES = 48


class Gallery:
    def __init__(
        self, store: Store, systems: Systems, indexes: Indexes, populations: Populations
    ) -> None:
        self._store, self._systems = store, systems
        self._indexes, self._populations = indexes, populations

    def identify(
        self, speech: Speech, top: int, group: str | None, far: float | None, *, one_of: int = 0
    ) -> Identification:
        """The speakers share the false-accept rate, and so do the voices that this is `one_of`."""
        makers: dict[System, SideMaker] = {}
        retry: Decision | None = None
        while True:  # until no candidate has changed since the search
            indexes = self._indexes.of(group)
            for system in [index.system for index in indexes if index.system not in makers]:
                system.require_thresholds(self._populations.claims(system))
                system.query(far)
                makers[system] = SideMaker(system.method)
                if retry is None:
                    retry = system.screen(speech, makers[system], one_voice=one_of > 0)
            query = Query(sum(map(len, indexes)), one_of or 1, far)
            try:
                parts = [self._decide(i, makers[i.system], speech, top, query) for i in indexes]
            except UnusableSpeechError:
                if retry is None:
                    raise
                parts = []
            if None not in parts:
                break
        decisions = {name: each for part in filter(None, parts) for name, each in part.items()}
        found = identification_of(decisions, query.speakers, top, speech.quality.speech_s)
        if retry is None:
            return found
        # What fails a gate is scored only for the guess.
        gated = retry.verdict, retry.reason, retry.advice, (), retry.speech_seconds
        return Identification(None, *gated, found.likeliest, found.likeliest_probability)

    def identify_any(
        self, audio: Audio, speech: Speech, top: int, group: str | None, far: float | None
    ) -> Identification:
        voices = Voices(audio, speech, self._embed(group))
        found = self._each(voices, top, group, far)
        return best_of_voices(found, [each.name for each in found], voices, speech)

    def timeline(
        self, audio: Audio, speech: Speech, group: str | None, progress: Progress | None
    ) -> Timeline:
        voices = Voices(audio, speech, self._embed(group), progress)
        systems = [index.system for index in self._indexes.of(group)]
        if not any(each.has_thresholds(self._populations.claims(each)) for each in systems):
            return Timeline(tuple(voices.turns), audio.seconds)
        names = [each.name for each in self._each(voices, 1, group, None)]
        return Timeline(voices.named(names), audio.seconds)

    def _each(
        self, voices: Voices, top: int, group: str | None, far: float | None
    ) -> list[Identification]:
        count = len(voices.speeches)
        return [self.identify(speech, top, group, far, one_of=count) for speech in voices.speeches]

    def _embed(self, group: str | None) -> Embed:
        """By the model that most of them use, so that no other has to be loaded."""
        indexes = self._indexes.of(group)
        most = max(indexes, key=lambda i: (i.system.scorer.has_vectors, len(i)), default=None)
        return (self._systems.for_new() if most is None else most.system).scorer.embed

    def _decide(
        self, index: Index, maker: SideMaker, speech: Speech, top: int, query: Query
    ) -> dict[str, Decision] | None:
        """By name. None if a candidate has changed since the search."""
        system, now = index.system, self._store.database.clock()
        serials = index.nearest([maker.probe(speech)], top + _SPARE_CANDIDATES)[0].tolist()
        if len(found := self._store.voiceprints.by_serial(serials)) < len(serials):
            return None
        by_form: dict[object, dict[str, Side]] = defaultdict(dict)  # each form has its probe
        for each in found:
            if not each.speaker.expired(now):
                side = reference_of(system.method, takes_of(each, with_pieces=False))
                by_form[side.quality.narrow, side.uncanonical][each.speaker.name] = side
        decisions: dict[str, Decision] = {}
        for named in by_form.values():
            references, claims = [*named.values()], self._populations.claims(system, *named)
            probe = maker.probe_for(references[0], speech)
            decisions |= zip(named, system.decide(references, probe, claims, query), strict=True)
        return decisions
