"""Asking the model hub for a file, and asking again if it falters.

The hub client's connection honours its offline mode and proxies. Its own download function is
passed over: that retries for a minute, describes the machine, and takes any number of bytes.
"""

import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from itertools import chain

import httpx2
from huggingface_hub import constants, get_session, hf_hub_url

from earmark.errors import HubUnavailableError, ModelError, UsageError
from earmark.models.catalogue import HubFile

# Earmark's choices: somebody is waiting at a terminal, but a fallback outlasts the wait.
_CONNECT_TIMEOUT_S = 5
_READ_TIMEOUT_S = 15  # for the first byte, and between any two
_PAUSES_S = (1, 2, 4)
_PATIENCE_S = 30  # no attempt starts later than this after the first

# Failing to connect is not among these: that is what being offline or firewalled looks like.
_PASSING_FAULTS = (
    httpx2.ReadTimeout,
    httpx2.WriteTimeout,
    httpx2.ReadError,
    httpx2.WriteError,
    httpx2.RemoteProtocolError,
)
# The "binary data bytes" of WHATWG's MIME Sniffing standard. An ONNX file begins with one.
_BINARY_BYTE = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<")

Keep = Callable[[Iterable[bytes]], None]


def receive(file: HubFile, keep: Keep) -> None:
    """Give `keep` the file's bytes, from the start again after each fault that may pass."""
    deadline = time.monotonic() + _PATIENCE_S
    for usual_pause_s in _PAUSES_S:
        try:
            return _attempt(file, keep)
        except ModelError as error:
            pause_s = _pause_s(error.__cause__, usual_pause_s)
            if pause_s is None or time.monotonic() + pause_s > deadline:
                raise
        time.sleep(pause_s)
    return _attempt(file, keep)


def _attempt(file: HubFile, keep: Keep) -> None:
    with closing(_response(file)) as response:
        try:
            chunks = response.iter_bytes()
            start = next(chunks, b"")
            if _is_web_page(start, response.headers.get("content-type", "")):
                raise _unavailable(file, "a web page came in its place")
            keep(chain([start], chunks))
        except httpx2.HTTPError as error:
            cause = _cause(error)
            raise ModelError(f"{file.name}: the download failed ({cause}); try again") from error


def _response(file: HubFile) -> httpx2.Response:
    """A successful one, with its body unread."""
    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    url = hf_hub_url(file.repository, file.name, revision=file.revision, endpoint=endpoint)
    credentials = _credentials()
    # Offline mode, bad addresses, proxy settings and HTTP's errors share no base class.
    try:
        response = _followed(url, credentials)
        if credentials and response.status_code == HTTPStatus.UNAUTHORIZED:
            response = _followed(url, {})  # the models are public, and the token may be stale
        return response.raise_for_status()
    except Exception as error:
        raise _unavailable(file, _cause(error)) from error


def _followed(url: str, headers: dict[str, str]) -> httpx2.Response:
    """The client's own redirection would carry the token from port 80 to port 443."""
    session = get_session()
    timeout = httpx2.Timeout(_READ_TIMEOUT_S, connect=_CONNECT_TIMEOUT_S)
    request = session.build_request("GET", url, headers=headers, timeout=timeout)
    origin = request.url.scheme, request.url.netloc
    for _ in range(session.max_redirects):
        response = session.send(request, stream=True, follow_redirects=False)
        if not response.is_success:
            response.close()
        if response.next_request is None:
            return response
        request = response.next_request
        if (request.url.scheme, request.url.netloc) != origin:
            request.headers.pop("Authorization", None)
    raise httpx2.TooManyRedirects("too many redirects")


def _credentials() -> dict[str, str]:
    token = os.environ.get("HF_TOKEN", "").strip()
    if not token or constants.HF_HUB_DISABLE_IMPLICIT_TOKEN:
        return {}
    if not (token.isascii() and token.isprintable()):  # the client's complaint would quote it
        raise UsageError("HF_TOKEN holds characters that no token has")
    return {"Authorization": f"Bearer {token}"}


def _is_web_page(start: bytes, content_type: str) -> bool:
    """As a captive portal sends. The declared type is not enough: a mirror may mislabel a file."""
    is_text = not _BINARY_BYTE.search(start)
    return is_text and ("html" in content_type.lower() or bool(_MARKUP.match(start)))


def _pause_s(fault: BaseException | None, usual_s: float) -> float | None:
    """None if asking again is no use."""
    if not isinstance(fault, httpx2.HTTPStatusError):
        return usual_s if isinstance(fault, _PASSING_FAULTS) else None
    status = fault.response.status_code
    if status == HTTPStatus.NETWORK_AUTHENTICATION_REQUIRED:  # a captive portal's
        return None
    if status == HTTPStatus.TOO_MANY_REQUESTS or fault.response.is_server_error:
        return max(usual_s, _retry_after_s(fault.response.headers.get("retry-after", "")))
    return None


def _retry_after_s(header: str) -> float:
    """Seconds or a date (RFC 9110, 10.2.3). Anything else asks for no wait."""
    if header.isdecimal():
        return float(header)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(header):
            return mktime_tz(date) - time.time()
    return 0


def _unavailable(file: HubFile, cause: str) -> HubUnavailableError:
    return HubUnavailableError(
        f"cannot get {file.name} from the model hub ({cause}); "
        "try again online, or give a copy with --model-file"
    )


def _cause(error: Exception) -> str:
    if isinstance(error, httpx2.HTTPStatusError):
        return f"HTTP {error.response.status_code}"
    return str(error).strip().partition("\n")[0][:120] or type(error).__name__
