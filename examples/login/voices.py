"""Every call to Earmark. The keys stay here, and each call uses the least that will do."""

import secrets
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx2


class Keys(NamedTuple):
    """One key of each scope. Only recovery needs `admin`."""

    enroll: str
    prompt: str
    admin: str


@dataclass(frozen=True)
class Attempt:
    """What the server remembers of an attempt. The token is the browser's alone."""

    id: str
    name: str
    purpose: str


class VoiceError(Exception):
    """A refusal by Earmark, with its stable code, or `unreachable`."""

    def __init__(self, code: str, wait_s: str | None = None) -> None:
        super().__init__(code)
        self.code, self.wait_s = code, wait_s


class Voices:
    def __init__(self, url: str, keys: Keys) -> None:
        self.url, self._keys = url.rstrip("/"), keys
        self._key_for = {"enroll": keys.enroll, "verify": keys.prompt}
        # Proxy variables are ignored, so that the keys go to Earmark and nowhere else.
        self._client = httpx2.AsyncClient(base_url=f"{self.url}/v1/", timeout=30, trust_env=False)

    async def close(self) -> None:
        await self._client.aclose()

    async def open_enrolment(self) -> tuple[Attempt, str]:
        """An attempt and its token. The name is random, so Earmark never learns who people are."""
        return await self._open(f"login-{secrets.token_hex(16)}", "enroll")

    async def open_verification(self, name: str) -> tuple[Attempt, str]:
        """An attempt and its token. A `prompt` key's attempts always ask for digits."""
        return await self._open(name, "verify")

    async def verdict(self, attempt: Attempt) -> str:
        """Read from Earmark itself, since a browser can claim anything."""
        result = await self._call("GET", f"attempts/{attempt.id}", self._key_for[attempt.purpose])
        if (result["name"], result["purpose"]) != (attempt.name, attempt.purpose):
            raise VoiceError("foreign_attempt")
        return result["verdict"]

    async def unlock(self, name: str) -> None:
        await self._call("POST", f"speakers/{quote(name, safe='')}/unlock", self._keys.admin)

    async def learn(self, attempt: Attempt) -> None:
        await self._call("POST", f"attempts/{attempt.id}/learn", self._keys.admin)

    async def _open(self, name: str, purpose: str) -> tuple[Attempt, str]:
        path = f"speakers/{quote(name, safe='')}/attempts?purpose={purpose}"
        opened = await self._call("POST", path, self._key_for[purpose])
        return Attempt(opened["id"], name, purpose), opened["token"]

    async def _call(self, method: str, path: str, key: str) -> Any:
        headers = {"Authorization": f"Bearer {key}"}
        try:
            response = await self._client.request(method, path, headers=headers)
            answer = response.json() if response.content else {}
        except (httpx2.HTTPError, ValueError) as error:
            raise VoiceError("unreachable") from error
        if not response.is_success:
            raise VoiceError(answer.get("code", "unexpected"), response.headers.get("Retry-After"))
        return answer
