"""The sphericity paper's protocols: M2VTS, XM2VTS and LoCoMic, or an adaptation to any corpus."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from earmark.evaluation.corpus import Corpus, InputError, Recording, Row, require_none
from earmark.evaluation.experiment import Trials, plan_experiment
from earmark.evaluation.papers.design import ADAPTED, Cut, Design, Excerpt, TrialSet, cut_takes
from earmark.labels import equal_labels

Slot = tuple[int, ...]

_M2VTS_SHOTS = [(shot,) for shot in range(1, 5)]
_XM2VTS_SHOTS = list(product(range(1, 5), (1, 2)))
_XM2VTS_GROUPS = {"client": 200, "evaluation": 25, "test": 70}
# The (session, shot) pairs that enrol a client. The rest of sessions 1 to 3 are for evaluation.
LAUSANNE = {
    "I": [(1, 1), (2, 1), (3, 1)],
    "II": [(1, 1), (1, 2), (2, 1), (2, 2)],
}
_LOCOMIC_SESSIONS, _LOCOMIC_ITEMS = range(1, 11), range(1, 10)
_LOCOMIC_IMPOSTOR_SESSION = 2


def recognise(corpus: Corpus) -> str:
    """The protocol whose numbered shots or items a list has; else the adaptation."""

    def numbers(column: str) -> set[int | None]:
        return {_number(row, column) for row in corpus.rows}

    if numbers("item") == set(_LOCOMIC_ITEMS) and numbers("session") == set(_LOCOMIC_SESSIONS):
        return "locomic"
    if numbers("shot") == {1, 2} and numbers("session") == {1, 2, 3, 4}:
        return "xm2vts"
    return "m2vts" if numbers("shot") - {5} == {1, 2, 3, 4} else ADAPTED


def m2vts_design(corpus: Corpus) -> Design:
    """Each round leaves out a speaker and a shot. The paper counts a trial once in every round."""
    shelf = _Shelf(corpus, ["shot"], _M2VTS_SHOTS)
    places = list(product(shelf.speakers, _M2VTS_SHOTS))
    references = [shelf.take(s, set(_M2VTS_SHOTS) - {shot}) for s, shot in places]
    probes = [shelf.take(speaker, [shot]) for speaker, shot in places]
    speakers, shots = zip(*places, strict=True)
    claimant, impostor = np.nonzero(equal_labels(shots, shots) & ~equal_labels(speakers, speakers))
    target = np.repeat([True, False], len(claimant))
    trials = Trials(np.tile(claimant, 2), np.concatenate([claimant, impostor]), target)
    return Design(
        "m2vts", {"left-out shot": TrialSet({"enrolled on 3 shots": references}, probes, trials)}
    )


def xm2vts_design(corpus: Corpus) -> Design:
    """The Lausanne protocol in both configurations, each with an evaluation and a test part."""
    shelf = _Shelf(corpus, ["session", "shot"], _XM2VTS_SHOTS)
    groups, notes = _lausanne_groups(corpus, shelf.speakers)
    tests = {}
    for configuration, enrolled in LAUSANNE.items():
        references = [shelf.take(client, enrolled) for client in groups["client"]]
        enrolments = {f"enrolled on {len(enrolled)} shots": references}
        shots = {
            "evaluation": [shot for shot in _XM2VTS_SHOTS if shot[0] < 4 and shot not in enrolled],
            "test": [shot for shot in _XM2VTS_SHOTS if shot[0] == 4],
        }
        for part, own_shots in shots.items():
            claims = [shelf.take(s, [shot]) for s in groups["client"] for shot in own_shots]
            impostors = [shelf.take(s, [shot]) for s in groups[part] for shot in _XM2VTS_SHOTS]
            probes = claims + impostors
            same_speaker = equal_labels(groups["client"], [probe.speaker for probe in probes])
            meets = same_speaker | (np.arange(len(probes)) >= len(claims))
            trials = Trials.where(meets, same_speaker)
            tests[f"{part} {configuration}"] = TrialSet(enrolments, probes, trials)
    return Design("xm2vts", tests, notes)


def locomic_design(corpus: Corpus) -> Design:
    shelf = _Shelf(corpus, ["session", "item"], list(product(_LOCOMIC_SESSIONS, _LOCOMIC_ITEMS)))
    first_session = [(1, item) for item in _LOCOMIC_ITEMS]
    enrolments = {
        "enrolled on session 1": [shelf.take(s, first_session) for s in shelf.speakers],
        "enrolled on item 6": [shelf.take(s, [(1, 6)]) for s in shelf.speakers],
    }
    places = list(product(shelf.speakers, _LOCOMIC_SESSIONS[1:]))
    speakers, sessions = zip(*places, strict=True)
    same_speaker = equal_labels(shelf.speakers, speakers)
    trials = Trials.where(
        same_speaker | np.equal(sessions, _LOCOMIC_IMPOSTOR_SESSION), same_speaker
    )
    tests = {
        f"item {item}": TrialSet(
            enrolments, [shelf.take(s, [(session, item)]) for s, session in places], trials
        )
        for item in _LOCOMIC_ITEMS
    }
    note = f"Impostors speak in session {_LOCOMIC_IMPOSTOR_SESSION}; the paper does not say which."
    return Design("locomic", tests, [note])


def adapted_design(corpus: Corpus) -> Design:
    """LoCoMic's two enrolments by their length, and probes whole or halved in place of items."""
    experiment = plan_experiment(corpus)
    enrolments = {
        f"enrolled on up to {seconds} s": cut_takes(experiment.references, Cut(seconds))
        for seconds in (60, 10)
    }
    tests = {
        name: TrialSet(enrolments, cut_takes(experiment.probes, cut), experiment.trials)
        for name, cut in (("whole probes", Cut(15)), ("half probes", Cut(15, 0.5, centred=True)))
    }
    note = "This is an adaptation: lengths in seconds stand in for sessions and items."
    return Design(ADAPTED, tests, [note])


class _Shelf:
    """Recordings by speaker and by the numbers in some columns. Everyone must fill every slot."""

    def __init__(self, corpus: Corpus, columns: Sequence[str], slots: Sequence[Slot]) -> None:
        self._recordings: dict[tuple[str, tuple[int | None, ...]], list[Recording]] = defaultdict(
            list
        )
        for row in corpus.rows:
            slot = tuple(_number(row, column) for column in columns)
            self._recordings[row.speaker, slot].append(row.recording)
        if all(None in slot for _, slot in self._recordings):
            need = " and ".join(f"'{column}'" for column in columns)
            raise InputError(corpus.origin, [f"this protocol needs a list with numbers in {need}"])
        self.speakers = sorted({row.speaker for row in corpus.rows})
        problems = [
            f"{speaker} lacks {', '.join(f'{c} {n}' for c, n in zip(columns, slot, strict=True))}"
            for speaker, slot in product(self.speakers, slots)
            if (speaker, slot) not in self._recordings
        ]
        if len(self.speakers) < 2:
            problems.append("there is only one speaker")
        require_none(corpus.origin, problems)

    def take(self, speaker: str, slots: Iterable[Slot]) -> Excerpt:
        """A slot may hold several files, such as a shot's two sequences of digits."""
        files = (each for slot in sorted(slots) for each in self._recordings[speaker, slot])
        return Excerpt(speaker, tuple(files))


def _number(row: Row, column: str) -> int | None:
    """6 for `6`, `06`, `6.0` or `item06`."""
    cell = row.session if column == "session" else row.columns.get(column, "")
    match = re.fullmatch(r"\D*(\d{1,9})(\.0+)?", cell)
    return int(match[1]) if match else None


def _lausanne_groups(
    corpus: Corpus, speakers: Sequence[str]
) -> tuple[dict[str, list[str]], list[str]]:
    """From the list's `group` column; without it, in the protocol's proportions."""
    given = {row.speaker: row.columns.get("group", "").casefold() for row in corpus.rows}
    notes = []
    if not any(given.values()):
        names = [group for group, size in _XM2VTS_GROUPS.items() for _ in range(size)]
        given = {s: names[at * len(names) // len(speakers)] for at, s in enumerate(speakers)}
        notes.append(
            "The list has no 'group' column (client, evaluation or test), so the speakers were "
            "divided in the order of their names: this is not the official partition."
        )
    groups = {group: [s for s in speakers if given[s] == group] for group in _XM2VTS_GROUPS}
    problems = [f"no speaker is in the group '{group}'" for group in groups if not groups[group]]
    problems += [
        f"the group of {speaker} must be client, evaluation or test, not {group!r}"
        for speaker, group in given.items()
        if group not in groups
    ]
    require_none(corpus.origin, problems)
    return groups, notes
