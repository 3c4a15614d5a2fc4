"""Accounts, in memory. Passwords and recovery codes are kept only as hashes."""

import asyncio
import hashlib
import hmac
import secrets
from dataclasses import dataclass, field

_SALT_BYTES = 16
_SCRYPT = {"n": 2**14, "r": 8, "p": 5}  # 16 MiB for each guess


@dataclass
class Account:
    username: str
    salt: bytes = field(repr=False)
    password_hash: bytes = field(repr=False)
    voice: str | None = None  # its name in Earmark, once it is enrolled
    recovery_hash: bytes | None = field(default=None, repr=False)

    def new_recovery_code(self) -> str:
        """It replaces any earlier one, and cannot be shown again."""
        code = "-".join(secrets.token_hex(2) for _ in range(6))
        self.recovery_hash = _code_hash(code)
        return code

    def has_recovery_code(self, code: str) -> bool:
        return hmac.compare_digest(_code_hash(code), self.recovery_hash or b"")


class Accounts:
    def __init__(self) -> None:
        self._by_username: dict[str, Account] = {}

    async def create(self, username: str, password: str) -> Account | None:
        """None if the username is taken."""
        salt = secrets.token_bytes(_SALT_BYTES)
        account = Account(username, salt, await _password_hash(password, salt))
        return account if self._by_username.setdefault(username, account) is account else None

    async def check(self, username: str, password: str) -> Account | None:
        account = self._by_username.get(username)
        # An unknown username is hashed for too, so that it takes as long as a wrong password.
        given = await _password_hash(password, account.salt if account else bytes(_SALT_BYTES))
        return account if account and hmac.compare_digest(given, account.password_hash) else None


async def _password_hash(password: str, salt: bytes) -> bytes:
    return await asyncio.to_thread(hashlib.scrypt, password.encode(), salt=salt, **_SCRYPT)


def _code_hash(code: str) -> bytes:
    """A code is 96 random bits, so a plain hash is enough."""
    return hashlib.sha256("".join(filter(str.isalnum, code.lower())).encode()).digest()
