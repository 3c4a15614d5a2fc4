"""Voiceprints encrypted with AES-256-GCM, each bound to its name and fingerprint."""

import hashlib
import hmac
import operator
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from earmark.errors import FormatError, StoreError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

NAMELESS = ""  # what a saved system is bound to; no speaker can be
_KEY_BYTES = 32
_SALT_BYTES = _CHECK_BYTES = 16
_NONCE_BYTES = 12


class Cost(NamedTuple):
    """The parameters of scrypt (RFC 7914), with N as its logarithm."""

    log_n: int
    r: int
    p: int


# Raising this applies to each store when it is next encrypted, or its key is rotated.
COST = Cost(14, 8, 1)
_FORMAT_1_COST = Cost(14, 8, 1)  # which did not record its own
_HIGHEST_COST = Cost(20, 8, 4)  # an export from outside must not ask for all the memory


@dataclass(frozen=True)
class Cipher:
    """Without a `key_record`, bytes pass as they are.

    That record is kept beside the voiceprints. It holds a salt, a check value, and the `Cost`.
    """

    key_record: bytes | None = None
    _aes: "AESGCM | None" = field(default=None, repr=False)

    @classmethod
    def new(cls, key: str | None) -> "Cipher":
        if not key:
            return cls()
        salt = os.urandom(_SALT_BYTES)
        aes, check = _derive(key, salt, COST)
        return cls(salt + check + bytes(COST), aes)

    @classmethod
    def opening(cls, key_record: bytes | None, key: str | None, label: str) -> "Cipher":
        if key_record is None:
            return cls()
        if not key:
            raise StoreError(f"{label}: its voiceprints are encrypted; set EARMARK_KEY")
        salt, rest = key_record[:_SALT_BYTES], key_record[_SALT_BYTES:]
        cost = tuple(rest[_CHECK_BYTES:]) or _FORMAT_1_COST
        if len(cost) != len(COST) or 0 in cost or any(map(operator.gt, cost, _HIGHEST_COST)):
            raise StoreError(f"{label}: its encryption is damaged, or from a newer Earmark")
        aes, check = _derive(key, salt, Cost(*cost))
        if not hmac.compare_digest(check, rest[:_CHECK_BYTES]):
            raise StoreError(f"{label}: wrong key; its voiceprints need another EARMARK_KEY")
        return cls(key_record, aes)

    def encrypt(self, data: bytes, name: str, fingerprint: str) -> bytes:
        if self._aes is None:
            return data
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, data, _binding(name, fingerprint))

    def decrypt(self, data: bytes, name: str, fingerprint: str) -> bytes:
        if self._aes is None:
            return data
        from cryptography.exceptions import InvalidTag

        nonce, encrypted = data[:_NONCE_BYTES], data[_NONCE_BYTES:]
        try:
            return self._aes.decrypt(nonce, encrypted, _binding(name, fingerprint))
        except (InvalidTag, ValueError):
            what = f"the voiceprint of {name!r}" if name else f"the saved system {fingerprint}"
            what = "a stored record" if name.startswith(unnamed("")) else what
            raise FormatError(f"{what} is damaged, or belongs to another name") from None


def unnamed(id: object) -> str:
    """What to bind a record to that is no voiceprint. No speaker's name holds a line break."""
    return f"\n{id}"


def _derive(key: str, salt: bytes, cost: Cost) -> tuple["AESGCM", bytes]:
    """The cipher, and a value by which to know the key again."""
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    work = {"n": 1 << cost.log_n, "r": cost.r, "p": cost.p, "maxmem": 2**31 - 1}
    derived = hashlib.scrypt(os.fsencode(key), salt=salt, dklen=_KEY_BYTES + _CHECK_BYTES, **work)
    return AESGCM(derived[:_KEY_BYTES]), derived[_KEY_BYTES:]


def _binding(name: str, fingerprint: str) -> bytes:
    return f"{name}\0{fingerprint}".encode()
