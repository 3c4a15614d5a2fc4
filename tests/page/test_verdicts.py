"""What someone who waits for a verdict is told, when they fail or the network does."""

import pytest

from earmark import examples
from tests.page.steps import (
    choose,
    go_to,
    have_ready,
    hold,
    notice,
    outcome,
    press,
    shown,
    stop_the_clock,
    type_name,
    upload,
    when_held,
)

TRUE_VOICE, IMPOSTOR = examples.probes("cori")[0], examples.probes("john")[0]
VERIFICATION = "**/verify?*"


@pytest.fixture
def scope():
    return "verify"


@pytest.fixture(autouse=True)
def _claiming_to_be_cori(page, enrol, sign_in, play, scope):
    enrol("cori")
    play(examples.SILENCE)
    sign_in(scope)
    type_name(page, "cori")


def typed_name(page):
    return shown(page, "[name=speaker]").input_value()


def is_told(page):
    return shown(page, ".notice").count() > 0


def test_failures_count_the_tries_and_the_lock_counts_down(page, fail):
    fail("cori", times=2)
    stop_the_clock(page)
    for left in ("2 tries are left", "1 try is left"):
        assert upload(page, IMPOSTOR) == "Not accepted"
        assert "did not pass" in notice(page)
        assert left in notice(page)
    assert upload(page, IMPOSTOR) == "Not accepted, and now locked"
    assert "did not pass" in notice(page)
    assert notice(page).count("Try again") == notice(page).count("Try again in ") == 1

    assert upload(page, TRUE_VOICE) == "Locked"
    (wait,) = (int(word) for word in notice(page).split() if word.isdigit())
    page.clock.run_for(3000)
    assert f"Try again in {wait - 3} s." in notice(page)
    page.keyboard.press("Shift")  # someone is still there
    page.clock.run_for((wait - 3) * 1000)
    assert "You can try again now." in notice(page)


@pytest.mark.parametrize("scope", ["admin"])
def test_an_admin_is_told_that_the_voice_is_a_locked_names(page, fail):
    fail("cori")
    go_to(page, "Identify")
    assert upload(page, TRUE_VOICE) == "Locked"
    assert "The voice matches cori" in notice(page)


def test_a_verdict_goes_with_its_name_and_when_the_kiosk_is_left_alone(page):
    stop_the_clock(page)
    assert upload(page, TRUE_VOICE) == "Accepted"
    shown(page, "[name=speaker]").press_sequentially("x")
    assert not is_told(page)

    type_name(page, "cori")
    assert upload(page, TRUE_VOICE) == "Accepted"
    page.clock.run_for(50_000)
    assert is_told(page)
    page.clock.run_for(11_000)
    assert not is_told(page)
    assert typed_name(page) == ""


def test_a_file_that_gets_no_answer_can_be_cancelled_and_sent_again(page):
    held = hold(page, VERIFICATION)
    choose(page, TRUE_VOICE)
    when_held(page, held)
    press(page, "Cancel")
    assert outcome(page) == "Cancelled"

    faults = [
        (lambda route: route.abort(), "cannot be reached"),
        (lambda route: route.fulfill(status=502, json={"message": "Bad Gateway"}), "HTTP 502"),
        (lambda route: route.fulfill(status=502, json={"detail": "upstream"}), "HTTP 502"),
        (lambda route: route.fulfill(body="<h1>Log in to this network</h1>"), "Something else"),
    ]
    for fault, words in faults:
        page.route(VERIFICATION, fault, times=1)
        press(page, "Send again")
        assert outcome(page) == "No answer"
        assert words in notice(page)
    press(page, "Send again")
    assert outcome(page) == "Accepted"


def test_a_request_for_digits_that_hangs_can_be_cancelled(page):
    held = hold(page, "**/attempts?*")
    page.keyboard.press("Enter")
    when_held(page, held)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Get digits and record").wait_for()
    assert not is_told(page)


def speak(page):
    have_ready(page, examples.digits("cori"))
    press(page, "Get digits and record")


def test_a_verdict_waits_for_someone_who_changed_tab(page):
    stop_the_clock(page)
    waiting = page.locator("nav a[aria-description]")
    for send, request in (
        (speak, "**/audio"),
        (lambda page: choose(page, TRUE_VOICE), VERIFICATION),
    ):
        held = hold(page, request)
        send(page)
        route = when_held(page, held)
        go_to(page, "Identify")
        route.continue_()
        assert waiting.inner_text() == "Verify"
        page.clock.run_for("02:00")
        go_to(page, "Verify")
        assert (outcome(page), typed_name(page), waiting.count()) == ("Accepted", "cori", 0)


def test_a_double_click_or_a_double_enter_records_on(page):
    stop_the_clock(page)
    recorder, record = page.locator("[data-page=verify] earmark-recorder"), shown(page, ".record")
    record.click()
    page.get_by_role("button", name="Done speaking").wait_for()
    page.keyboard.press("Enter")
    page.clock.run_for(1000)
    record.dispatch_event("click", {"detail": 2})
    page.wait_for_timeout(200)  # in which a stopped recording would be sent
    assert recorder.get_attribute("state") == "recording"
    assert shown(page, ".clock").inner_text() == "0:01"
