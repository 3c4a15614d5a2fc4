"""Bring an export into a store: all of it, checked, or none."""

from collections.abc import Iterator
from itertools import chain, groupby, islice

from earmark.errors import FormatError
from earmark.store import Store
from earmark.store.archive import File, SavedSystem, label_of, read_export
from earmark.store.records import StoredVoiceprint
from earmark.verifier.specimen import Specimen
from earmark.verifier.systems import Systems
from earmark.verifier.voiceprints import findable, takes_of

_CHECKED_AT_ONCE = 500


def import_export(
    store: Store, systems: Systems, file: File, key: str | None, overwrite: bool
) -> int:
    specimens: dict[str, Specimen] = {}
    now = store.database.clock()

    def voiceprints() -> Iterator[StoredVoiceprint]:
        for item in read_export(file, key):
            if isinstance(item, SavedSystem):
                systems.check_saved(item.fingerprint, item.data)
                if overwrite or store.systems.serial(item.fingerprint) is None:
                    store.systems.put(item.fingerprint, item.data)
            elif not item.speaker.expired(now):
                yield item

    def checked() -> Iterator[StoredVoiceprint]:
        for fingerprint, run in groupby(voiceprints(), lambda each: each.speaker.fingerprint):
            while batch := list(islice(run, _CHECKED_AT_ONCE)):
                takes = [takes_of(each) for each in batch]
                if fingerprint not in specimens:
                    system = systems.for_import(batch[0].speaker)
                    specimens[fingerprint] = Specimen(system, takes[0][0].quality)
                if not (fits := specimens[fingerprint].fits)(list(chain(*takes))):
                    misfits = (v for v, own in zip(batch, takes, strict=True) if not fits(own))
                    speaker = next(misfits, batch[0]).speaker
                    raise FormatError(f"{speaker.name!r}: not a voiceprint of {speaker.method}")
                for each, own in zip(batch, takes, strict=True):
                    yield findable(each, own, specimens[fingerprint].system)

    try:
        return store.voiceprints.put_all(checked(), replace=overwrite)
    except FormatError as error:
        raise FormatError(f"{label_of(file)}: {error}") from None
