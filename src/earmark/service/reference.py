"""What the API reference says of every route, taken from the rules that the service applies."""

from typing import Any

from fastapi import FastAPI

from earmark.access.scopes import least_scope
from earmark.service.limits import Limits
from earmark.store.keys import SCOPES

_WITH_VERDICTS = {"DecisionResponse", "IdentificationResponse", "AttemptProgress", "AttemptResult"}
_FINER_RULES = {
    "open_attempt": "A claim needs a key with the scope {attempt}; an enrolment, {enroll}.",
    "read_attempt": "It needs the key that opened the attempt, or one with the scope `admin`.",
    "enroll": "It needs a key with the scope {enroll}. An `enroll` key makes new names only.",
}


def complete_reference(app: FastAPI, limits: Limits) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        if app.openapi_schema is None:
            for route in generate()["paths"].values():
                for operation in route.values():
                    notes = _caller(operation), _audio(operation, limits), _verdicts(operation)
                    paragraphs = filter(None, (operation.get("description"), *notes))
                    operation["description"] = "\n\n".join(paragraphs)
        return generate()

    app.openapi = openapi  # type: ignore[method-assign]  # FastAPI's own way to extend it


def _caller(operation: dict[str, Any]) -> str:
    action = operation["operationId"]
    if "security" not in operation:
        return "It needs no key."
    if "AttemptToken" in operation["security"][0]:
        return "It needs the attempt's token, and no key."
    if rule := _FINER_RULES.get(action):
        return rule.format(attempt=_scopes_for("attempt"), enroll=_scopes_for("enroll"))
    if least_scope(action) is None:
        return "It needs a key, with any scope."
    return f"It needs a key with the scope {_scopes_for(action)}."


def _scopes_for(action: str) -> str:
    return " or ".join(f"`{scope}`" for scope in SCOPES if least_scope(action) in SCOPES[scope])


def _audio(operation: dict[str, Any], limits: Limits) -> str | None:
    if "requestBody" not in operation:
        return None
    return (
        "Send the audio as the body, or as a form's file: WAV, FLAC, MP3, M4A, Ogg, WebM or "
        f"another common format. A recording may last {limits.audio_seconds:g} s, and a request "
        f"may hold {limits.upload_bytes / 2**20:g} MiB."
    )


def _verdicts(operation: dict[str, Any]) -> str | None:
    answer = operation["responses"].get("200", {}).get("content", {}).get("application/json", {})
    if answer.get("schema", {}).get("$ref", "").rpartition("/")[2] not in _WITH_VERDICTS:
        return None
    return "**Every verdict is a 200**, `reject` and `retry` too. Let in only on `accept`."
