"""Bring an export into a store: all of it, checked, or none."""

from collections.abc import Iterator
from itertools import groupby, islice

from earmark.errors import FormatError
from earmark.store import Store
from earmark.store.archive import File, SavedSystem, label_of, read_export
from earmark.store.records import Voiceprint
from earmark.verifier.references import Specimen, reference_of
from earmark.verifier.systems import Systems

_CHECKED_AT_ONCE = 500


def import_export(
    store: Store, systems: Systems, file: File, key: str | None, overwrite: bool
) -> int:
    specimens: dict[str, Specimen] = {}
    now = store.database.clock()

    def voiceprints() -> Iterator[Voiceprint]:
        for item in read_export(file, key):
            if isinstance(item, SavedSystem):
                systems.check_saved(item.fingerprint, item.data)
                if overwrite or store.systems.serial(item.fingerprint) is None:
                    store.systems.put(item.fingerprint, item.data)
            elif not item.speaker.expired(now):
                yield item

    def checked() -> Iterator[Voiceprint]:
        for fingerprint, run in groupby(voiceprints(), lambda each: each.speaker.fingerprint):
            while batch := list(islice(run, _CHECKED_AT_ONCE)):
                sides = [reference_of(each) for each in batch]
                if fingerprint not in specimens:
                    specimens[fingerprint] = Specimen(
                        systems.for_import(batch[0].speaker), sides[0]
                    )
                if not (fits := specimens[fingerprint].fits)(sides):
                    misfits = (v for v, side in zip(batch, sides, strict=True) if not fits([side]))
                    speaker = next(misfits, batch[0]).speaker
                    raise FormatError(f"{speaker.name!r}: not a voiceprint of {speaker.method}")
                yield from batch

    try:
        return store.voiceprints.put_all(checked(), replace=overwrite)
    except FormatError as error:
        raise FormatError(f"{label_of(file)}: {error}") from None
