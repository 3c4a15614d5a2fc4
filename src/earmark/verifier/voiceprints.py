"""Between a system's takes and the store's rows."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from earmark.decision.pairing import Pairing
from earmark.decision.side import Side
from earmark.decision.takes import ID_DIGITS, Take, packed_takes, pieces_of, unpacked_takes
from earmark.errors import FormatError
from earmark.store.records import Speaker, StoredVoiceprint, moment
from earmark.system import System
from earmark.verifier.results import SpeakerInfo, TakeInfo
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


def voiceprint_of(speaker: Speaker, takes: Sequence[Take]) -> StoredVoiceprint:
    seconds = round(sum(take.quality.speech_s for take in takes), 2)
    speaker = replace(speaker, speech_seconds=seconds)
    return StoredVoiceprint(speaker, packed_takes(takes), band=population_band(takes))


def population_band(takes: Sequence[Take]) -> str | None:
    """None for a voiceprint without pieces."""
    band = Pairing.within(narrow=all(take.quality.narrow for take in takes))
    return band.label if pieces_of(takes) else None


def takes_of(voiceprint: StoredVoiceprint, *, with_pieces: bool = True) -> list[Take]:
    speaker = voiceprint.speaker
    try:
        time = speaker.updated.timestamp()
        return unpacked_takes(voiceprint.data, time=time, with_pieces=with_pieces)
    except FormatError as error:
        raise FormatError(f"{speaker.name!r}: {error}") from None


def described(voiceprint: StoredVoiceprint) -> SpeakerInfo:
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
    return SpeakerInfo(**vars(voiceprint.speaker), takes=tuple(takes))
