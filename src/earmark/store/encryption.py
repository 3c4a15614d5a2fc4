"""Voiceprints encrypted with AES-256-GCM, each bound to its name and fingerprint."""

import hashlib
import hmac
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from earmark.errors import FormatError, StoreError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

NAMELESS = ""  # what a saved system is bound to; no speaker can be
_SALT_BYTES = 16
_NONCE_BYTES = 12


@dataclass(frozen=True)
class Cipher:
    """`seal` is a salt and a check value, kept beside the voiceprints. Without one, bytes pass."""

    seal: bytes | None = None
    _aes: "AESGCM | None" = field(default=None, repr=False)

    @classmethod
    def new(cls, key: str | None) -> "Cipher":
        return cls._derived(key, os.urandom(_SALT_BYTES)) if key else cls()

    @classmethod
    def opening(cls, seal: bytes | None, key: str | None, label: str) -> "Cipher":
        if seal is None:
            return cls()
        if not key:
            raise StoreError(f"{label}: its voiceprints are encrypted; set EARMARK_KEY")
        cipher = cls._derived(key, seal[:_SALT_BYTES])
        if not hmac.compare_digest(cipher.seal or b"", seal):
            raise StoreError(f"{label}: wrong key; its voiceprints need another EARMARK_KEY")
        return cipher

    @classmethod
    def _derived(cls, key: str, salt: bytes) -> "Cipher":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        material = hashlib.scrypt(os.fsencode(key), salt=salt, n=2**14, r=8, p=1, dklen=48)
        return cls(salt + material[32:], AESGCM(material[:32]))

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
            raise FormatError(f"{what} is damaged, or belongs to another name") from None


def _binding(name: str, fingerprint: str) -> bytes:
    return f"{name}\0{fingerprint}".encode()
