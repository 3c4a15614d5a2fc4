"""The policy, with no protocol in front of it."""

import inspect

import pytest

from earmark import Verifier
from earmark.access import Gatekeeper
from earmark.errors import AuthenticationError, ForbiddenError, LockedError, QuotaError
from earmark.presets import OFFLINE_METHOD
from earmark.store.keys import ApiKey
from tests.store.fixtures import *  # noqa: F403

ADMIN, DOOR, KIOSK = ApiKey("admin", "admin"), ApiKey("door", "verify"), ApiKey("kiosk", "prompt")


@pytest.fixture
def gatekeeper(sqlite, sounds):
    with Verifier(sqlite, method=OFFLINE_METHOD) as voices:
        voices.enroll("ana", sounds["john"])
        yield Gatekeeper(voices, identifications_per_minute=1)


def test_a_key_is_needed(gatekeeper):
    token = gatekeeper.add_key(ADMIN, "door", "verify")
    assert gatekeeper.authenticate(token).scope == "verify"
    gatekeeper.revoke_key(ADMIN, "door")
    for each in (token, "", None):
        with pytest.raises(AuthenticationError):
            gatekeeper.authenticate(each)


def test_every_method_checks_the_scope_itself(gatekeeper):
    others = {"authenticate", "authorise", "prompt", "answer"}
    names = [name for name in vars(Gatekeeper) if name[0] != "_" and name not in others]
    assert len(names) > 10
    for method in (getattr(gatekeeper, name) for name in names):
        _, *rest = inspect.signature(method).parameters.values()
        given = {each.name: "x" for each in rest if each.kind is not each.VAR_KEYWORD}
        with pytest.raises(ForbiddenError):
            method(KIOSK, **given)


def test_the_trail_keeps_the_reasons_that_a_caller_is_not_told(gatekeeper, sounds):
    told = [gatekeeper.verify(DOOR, name, sounds["cori"]) for name in ("ana", "nobody")]
    assert [(each["reason"], "score" in each) for each in told] == [("not_accepted", False)] * 2
    true_reason = gatekeeper.verify(ADMIN, "ana", sounds["cori"])["reason"]
    reasons = [event.reason for event in gatekeeper.events(ADMIN)]
    assert reasons == [true_reason, "unknown_speaker", true_reason]


def test_lockouts_and_quotas_are_errors_of_their_own(gatekeeper, sounds):
    for _ in range(5):
        gatekeeper.verify(DOOR, "ana", sounds["cori"])
    with pytest.raises(LockedError, match="wait 60 s"):
        gatekeeper.verify(DOOR, "ana", sounds["john"])
    assert gatekeeper.identify(DOOR, sounds["john"])["name"] is None
    with pytest.raises(QuotaError):
        gatekeeper.identify(DOOR, sounds["john"])
    assert gatekeeper.unlock(ADMIN, "ana")
    assert gatekeeper.verify(DOOR, "ana", sounds["john"])["verdict"] == "accept"
