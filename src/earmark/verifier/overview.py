"""A store at a glance, for whoever runs it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from earmark.errors import CalibrationError, MismatchError, ModelError
from earmark.presets import DEFAULT_METHOD, OFFLINE_METHOD
from earmark.store import Store
from earmark.store.audit import VerdictCount
from earmark.store.directory import Selection
from earmark.store.records import Speaker, moment
from earmark.verifier.basis import ThresholdBasis

_USUAL_PERIOD = timedelta(days=7)


@dataclass(frozen=True)
class Overview:
    """`methods` counts each one's speakers, and `thresholds` says what its verdicts rest on.

    `new_method` is the one that new speakers get, if that is known. `notice` is for people.
    `verdicts` are those that the service gave.

    Examples:
        >>> voices.overview().locked
        0
    """

    store: str
    encrypted: bool
    speakers: int
    locked: int
    methods: dict[str, int]
    thresholds: dict[str, dict[str, Any]]
    new_method: str | None
    notice: str | None
    verdicts: list[VerdictCount]

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "verdicts": [count.to_dict() for count in self.verdicts]}


def overview_of(
    store: Store,
    thresholds: Callable[[Speaker], ThresholdBasis],
    new_method: str | None,
    since: datetime | None,
    step: timedelta,
) -> Overview:
    methods: Counter[str] = Counter()
    bases = {}
    for speaker, count in store.directory.by_fingerprint():
        methods[speaker.method] += count
        try:
            bases[speaker.method] = thresholds(speaker).to_dict()
        except (ModelError, MismatchError, CalibrationError) as error:
            bases[speaker.method] = {"summary": f"Not known here: {error}"}
    since = since or moment(store.database.clock()) - _USUAL_PERIOD
    return Overview(
        store=store.database.label,
        encrypted=bool(store.voiceprints.key),
        speakers=methods.total(),
        locked=store.directory.count(Selection(locked=True)),
        methods=dict(methods.most_common()),
        thresholds=bases,
        new_method=new_method,
        notice=_notice(new_method, methods[OFFLINE_METHOD]),
        verdicts=store.audit.verdicts(since=since, step=step),
    )


def _notice(new_method: str | None, on_offline_method: int) -> str | None:
    sentences = []
    if new_method == OFFLINE_METHOD:
        sentences.append(
            f"New speakers get {OFFLINE_METHOD}, the weaker model, which turns true speakers away "
            f"more often. For the better {DEFAULT_METHOD}, restart with no --method. It is "
            "downloaded once; without a network, give its ONNX file with --model-file."
        )
    if on_offline_method:
        sentences.append(
            f"Voiceprints made with {OFFLINE_METHOD} ({on_offline_method:,} here) keep that weaker "
            f"model until their speakers enrol afresh with {DEFAULT_METHOD}, replacing them."
        )
    return " ".join(sentences) or None
