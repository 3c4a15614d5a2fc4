"""Between a system's takes and the store's rows."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from earmark.decision.pairing import Pairing
from earmark.decision.side import Side
from earmark.decision.takes import (
    ID_DIGITS,
    Take,
    packed_takes,
    pieces_of,
    reference_of,
    unpacked_takes,
)
from earmark.errors import FormatError
from earmark.store.records import Speaker, StoredVoiceprint, moment
from earmark.system import System
from earmark.verifier.results import Enrolment, SpeakerInfo, TakeInfo
from earmark.verifier.search_rows import search_rows
from earmark.verifier.terms import Terms


def stamped(side: Side, terms: Terms, *, trusted: bool) -> Take:
    """A mere reference is a take without pieces."""
    take = side if isinstance(side, Take) else Take(side.template, side.quality, side.telephone)
    id = secrets.token_hex(ID_DIGITS // 2)
    return replace(take, id=id, time=terms.now.timestamp(), trusted=trusted)


def enrolled(name: str, system: System, terms: Terms, earlier: Speaker | None) -> Speaker:
    """As `voiceprint_of` needs it, which counts the speech."""
    kept = None if terms.clear else earlier
    return Speaker(
        name,
        system.name,
        system.fingerprint,
        speech_seconds=0,
        created=earlier.created if earlier else terms.now,
        updated=terms.now,
        expires=terms.expires or (kept.expires if kept else None),
        consent=terms.consent or (kept.consent if kept else None),
    )


def voiceprint_of(
    speaker: Speaker, takes: Sequence[Take], system: System | None, groups: tuple[str, ...] = ()
) -> StoredVoiceprint:
    seconds = round(sum(take.quality.speech_s for take in takes), 2)
    speaker = replace(speaker, speech_seconds=seconds)
    return findable(StoredVoiceprint(speaker, packed_takes(takes), groups=groups), takes, system)


def findable(
    voiceprint: StoredVoiceprint, takes: Sequence[Take], system: System | None
) -> StoredVoiceprint:
    """With its population's band and its search row. Without a `system`, a search makes that."""
    band = Pairing.within(narrow=all(take.quality.narrow for take in takes))
    rows = search_rows(system.scorer, [reference_of(system.method, takes)]) if system else None
    row = None if rows is None else rows.tobytes()
    return replace(voiceprint, band=band.label if pieces_of(takes) else None, search_row=row)


def takes_of(voiceprint: StoredVoiceprint, *, with_pieces: bool = True) -> list[Take]:
    speaker = voiceprint.speaker
    try:
        time = speaker.updated.timestamp()
        return unpacked_takes(voiceprint.data, time=time, with_pieces=with_pieces)
    except FormatError as error:
        raise FormatError(f"{speaker.name!r}: {error}") from None


def enrolment_of(speaker: Speaker, take: Take, groups: tuple[str, ...]) -> Enrolment:
    """For the take that was just added."""
    seconds = speaker.speech_seconds, round(take.quality.speech_s, 2)
    return Enrolment(
        speaker.name,
        speaker.method,
        *seconds,
        take=take.id,
        groups=groups,
        consent=speaker.consent,
        expires=speaker.expires,
    )


def described(
    voiceprint: StoredVoiceprint, groups: tuple[str, ...], locked_seconds: int
) -> SpeakerInfo:
    takes = [
        TakeInfo(
            take.id,
            moment(take.time),
            round(take.quality.speech_s, 2),
            Pairing.within(narrow=take.quality.narrow).label,
            take.trusted,
        )
        for take in takes_of(voiceprint, with_pieces=False)
    ]
    return SpeakerInfo(
        **vars(voiceprint.speaker), locked_seconds=locked_seconds, takes=tuple(takes), groups=groups
    )
