"""The export format: JSON Lines, so that a store of any size streams through.

A header, the saved systems, the voiceprints, and last a SHA-256 of all these.
"""

import hashlib
import json
import os
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, BinaryIO

from earmark.errors import FormatError, StoreError, UsageError
from earmark.outputs import EXPORT, output_file
from earmark.store import Store
from earmark.store.encryption import NAMELESS, Cipher
from earmark.store.groups import groups_of
from earmark.store.names import canonical_groups, canonical_name, canonical_note
from earmark.store.records import Speaker, StoredVoiceprint, moment
from earmark.store.voiceprints import PAGE_ROWS, encrypted

VERSION = 2
_FORMAT = "earmark export"
_MAX_LINE_BYTES = 384 << 20  # the largest saved system, in base64

File = str | os.PathLike[str] | BinaryIO
_Line = dict[str, Any]


@dataclass(frozen=True)
class SavedSystem:
    fingerprint: str
    data: bytes


def write_export(store: Store, file: File) -> int:
    """One moment of the store, encrypted if the store is. Returns the number of speakers."""
    digest, count = hashlib.sha256(), 0
    with _writing(file) as output:
        for line in _lines(store):
            digest.update(text := _encoded(line))
            output.write(text)
            count += "speaker" in line
        output.write(_encoded({"sha256": digest.hexdigest()}))
    return count


def read_export(file: File, key: str | None) -> Iterator[SavedSystem | StoredVoiceprint]:
    """Damage may show only at the end, so keep nothing until this is exhausted."""
    label, number = label_of(file), 0
    digest, cipher = hashlib.sha256(), None
    try:
        with open(file, "rb") if isinstance(file, str | os.PathLike) else nullcontext(file) as raw:
            texts = iter(lambda: raw.readline(_MAX_LINE_BYTES), b"")
            for number, text in enumerate(texts, 1):  # noqa: B007
                if not text.strip():
                    continue
                line = json.loads(text)
                if cipher is None:
                    cipher = _header_cipher(line, key, label)
                elif "sha256" in line:
                    if line["sha256"] != digest.hexdigest() or any(map(bytes.strip, texts)):
                        raise FormatError("altered or damaged since it was exported")
                    return
                elif "system" in line:
                    fingerprint = canonical_name(line["system"])
                    data = cipher.decrypt(b64decode(line["data"]), NAMELESS, fingerprint)
                    yield SavedSystem(fingerprint, data)
                else:
                    speaker = _speaker(**line["speaker"])
                    data = cipher.decrypt(
                        b64decode(line["data"]), speaker.name, speaker.fingerprint
                    )
                    groups = canonical_groups(line.get("groups", ()))
                    yield StoredVoiceprint(speaker, data, groups=groups)
                digest.update(_encoded(line))
    except OSError as error:
        raise FormatError(error.strerror or error) from None
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        RecursionError,
        UsageError,
    ):
        cause = f"line {number} is damaged" if cipher else "not an Earmark export"
        raise FormatError(cause) from None
    raise FormatError("cut short" if cipher else "empty")


def label_of(file: File) -> str:
    return os.fspath(file) if isinstance(file, str | os.PathLike) else "the export"


def _lines(store: Store) -> Iterator[_Line]:
    store.voiceprints.check()
    cipher = store.voiceprints.cipher
    now = store.database.clock()
    yield {
        "format": _FORMAT,
        "version": VERSION,
        "seal": cipher.key_record and _text(cipher.key_record),
    }
    with store.database.snapshot() as connection:
        for fingerprint, data in store.systems.scan_encrypted(connection):
            yield {"system": fingerprint, "data": _text(data)}
        live = (
            each for each in store.voiceprints.scan(connection) if not each.speaker.expired(now)
        )
        while page := list(islice(live, PAGE_ROWS)):
            groups = groups_of(connection, [each.speaker.name for each in page])
            for each in page:
                speaker, text = each.speaker.to_dict(), _text(encrypted(each, cipher))
                yield {"speaker": speaker, "groups": groups[each.speaker.name], "data": text}


def _header_cipher(line: _Line, key: str | None, label: str) -> Cipher:
    if line["format"] != _FORMAT:
        raise ValueError("another format")
    if line["version"] > VERSION:
        raise FormatError("this export is from a newer Earmark: upgrade to read it")
    return Cipher.opening(None if line["seal"] is None else b64decode(line["seal"]), key, label)


def _speaker(
    name: str,
    method: str,
    fingerprint: str,
    speech_seconds: float,
    created: str,
    updated: str,
    expires: str | None,
    consent: str | None,
) -> Speaker:
    return Speaker(
        canonical_name(name),
        canonical_name(method),
        canonical_name(fingerprint),
        float(speech_seconds),
        _time(created),
        _time(updated),
        None if expires is None else _time(expires),
        None if consent is None else canonical_note(consent),
    )


def _time(text: str) -> datetime:
    return moment(datetime.fromisoformat(text).timestamp())


def _text(data: bytes) -> str:
    return b64encode(data).decode()


def _encoded(line: _Line) -> bytes:
    return json.dumps(line, sort_keys=True, allow_nan=False).encode() + b"\n"


@contextmanager
def _writing(file: File) -> Iterator[BinaryIO]:
    try:
        if isinstance(file, str | os.PathLike):
            with output_file(file, EXPORT) as output:
                yield output
        else:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StoreError(f"{label_of(file)}: {error.strerror or error}") from None
