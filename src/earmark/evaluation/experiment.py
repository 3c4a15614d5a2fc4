"""References, probes, and the trials between them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from earmark.evaluation.corpus import Corpus, Recording, Role, Row, require_none
from earmark.labels import equal_labels

MAX_TRIALS = 200_000_000
MAX_ENROLMENT_FILES = 8


@dataclass(frozen=True, slots=True)
class PlannedSide:
    """A reference or a probe, before any audio is read."""

    name: str
    speaker: str
    recordings: tuple[Recording, ...]
    session: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Trials:
    """Arrays of one length: indices of references and of probes, and whether the speaker is one."""

    reference: np.ndarray
    probe: np.ndarray
    target: np.ndarray

    @classmethod
    def where(cls, meets: np.ndarray, same_speaker: np.ndarray) -> "Trials":
        """From two (references, probes) masks."""
        reference, probe = np.nonzero(meets)
        return cls(reference.astype(np.int32), probe.astype(np.int32), same_speaker[meets])

    @property
    def targets(self) -> int:
        return int(np.count_nonzero(self.target))

    @property
    def nontargets(self) -> int:
        return len(self.target) - self.targets


@dataclass(frozen=True, eq=False)
class Experiment:
    """`columns` are what a trial list says of each trial. `skipped` are a folder's stray files."""

    origin: str
    references: Sequence[PlannedSide]
    probes: Sequence[PlannedSide]
    trials: Trials
    columns: Mapping[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    skipped: Sequence[str] = ()


def plan_experiment(corpus: Corpus) -> Experiment:
    """Every probe meets every reference, except one from its own speaker and named session."""
    rows = with_roles(corpus.rows)
    require_none(corpus.origin, pairing_problems(rows))
    references = references_of(rows)
    probes = [planned_side(row.name, [row]) for row in rows if row.role is Role.PROBE]
    same_speaker = equal_labels([e.speaker for e in references], [e.speaker for e in probes])
    same_session = equal_labels([e.session for e in references], [e.session for e in probes])
    same_session &= np.array([bool(probe.session) for probe in probes])
    trials = Trials.where(~(same_speaker & same_session), same_speaker)
    return Experiment(corpus.origin, references, probes, trials, skipped=corpus.skipped)


def with_roles(rows: Sequence[Row]) -> Sequence[Row]:
    """Where no row has a role, enrol each speaker from a few recordings and probe with the rest."""
    if any(row.role for row in rows):
        return rows
    speakers = defaultdict(list)
    for row in rows:
        speakers[row.speaker].append(row)
    return [row for own in speakers.values() for row in _speaker_roles(own)]


def _speaker_roles(rows: Sequence[Row]) -> list[Row]:
    """Enrol from the fullest session or, with only one, from the first half of it."""
    sessions = Counter(row.session for row in rows)
    if len(sessions) == 1:
        rows = [replace(row, session="") for row in rows]
        candidates = rows[: len(rows) // 2]
    else:
        fullest = max(filter(None, sessions), key=sessions.__getitem__)
        candidates = [row for row in rows if row.session == fullest]
    enrolled = {row.recording for row in candidates[:MAX_ENROLMENT_FILES]}
    return [
        replace(row, role=Role.ENROL if row.recording in enrolled else Role.PROBE) for row in rows
    ]


def pairing_problems(rows: Sequence[Row]) -> list[str]:
    """What would keep these rows from giving both kinds of trial, each rightly labelled."""
    enrolled = {(row.speaker, row.session) for row in rows if row.role is Role.ENROL}
    probes = [row for row in rows if row.role is Role.PROBE]
    if not enrolled or not probes:
        return [f"no recording has the role '{Role.PROBE if enrolled else Role.ENROL}'"]
    sessions = defaultdict(set)
    for speaker, session in enrolled:
        sessions[speaker].add(session)
    speakers = sorted({row.speaker for row in rows})
    spellings: dict[str, str] = {}
    problems = [
        f"the speakers {first!r} and {speaker!r} differ only in letter case: rename one"
        for speaker in speakers
        if (first := spellings.setdefault(speaker.casefold(), speaker)) != speaker
    ]
    if len(speakers) < 2:
        problems.append("there are no non-target trials, since there is only one speaker")
    if not any(sessions[probe.speaker] - {probe.session or None} for probe in probes):
        problems.append(
            "there are no target trials, since no speaker has both a reference and a probe "
            "from outside that reference's session"
        )
    if (count := len(enrolled) * len(probes)) > MAX_TRIALS:
        problems.append(f"{count:,} trials is over the limit of {MAX_TRIALS:,}: use a trial list")
    return problems


def references_of(rows: Iterable[Row]) -> list[PlannedSide]:
    """The `enroll` rows of one speaker and session make one reference."""
    groups = defaultdict(list)
    for row in rows:
        if row.role is Role.ENROL:
            groups[row.speaker, row.session].append(row)
    return [planned_side("/".join(filter(None, key)), group) for key, group in groups.items()]


def planned_side(name: str, rows: Sequence[Row]) -> PlannedSide:
    first = rows[0]
    recordings = tuple(row.recording for row in rows)
    return PlannedSide(name, first.speaker, recordings, first.session, first.columns)
