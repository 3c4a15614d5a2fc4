import pytest

from earmark import examples
from tests.page.steps import (
    HOSTILE,
    go_to,
    have_ready,
    notice,
    outcome,
    press,
    shown,
    skip_the_last_pause,
    stop_the_clock,
    type_name,
    upload,
)


def answer_prompt(page, name):
    """By keyboard alone."""
    type_name(page, name)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Done speaking").wait_for()
    assert shown(page, ".digits").text_content() == examples.SPOKEN_DIGITS


def test_enrol_and_verify_by_microphone_and_turn_an_impostor_away(page, service, sign_in, play):
    sign_in()
    page.wait_for_url("**/#enrol")
    type_name(page, "cori")
    play(examples.enrolment("cori")[0])
    page.get_by_role("button", name="Record", exact=True).click()
    shown(page, ".clock").filter(has_text="0:12").wait_for()
    assert shown(page, ".seconds").inner_text().startswith("About")
    page.get_by_role("button", name="Done speaking").click()
    assert outcome(page) == "Enrolled"
    assert upload(page, examples.enrolment("cori")[1]) == "Added"
    held = service.voices.info("cori").speech_seconds
    assert held > 15
    assert shown(page, ".seconds").inner_text().startswith(f"{int(held)} of 20 s")

    go_to(page, "Verify")
    play(examples.digits("cori"))
    page.clock.install()
    answer_prompt(page, "cori")
    skip_the_last_pause(page, "0:08")
    assert outcome(page) == "Accepted"
    have_ready(page, examples.digits("john"))
    page.keyboard.press("Enter")
    press(page, "Finish now")  # which is offered once the first answer is in
    told = outcome(page)
    (impostor,) = service.voices.store.audit.events(limit=1)
    assert (told, impostor.reason) in (("Rejected", "mismatch"), ("Not accepted", "inconclusive"))


def test_an_attempt_that_ends_in_doubt_does_not_deny_the_voice(page, enrol, sign_in, play):
    enrol("cori")
    doubt = {"name": "cori", "verdict": "reject", "reason": "inconclusive", "advice": None}
    page.route("**/v1/attempts/*", lambda route: route.fulfill(json=doubt | {"speech_seconds": 4}))
    sign_in()
    play(examples.SILENCE)
    have_ready(page, examples.digits("cori"))
    type_name(page, "cori")
    page.keyboard.press("Enter")
    assert outcome(page) == "Not accepted"


def test_files_get_verdicts_and_advice(page, enrol, sign_in):
    enrol("john")
    sign_in()
    type_name(page, "john")
    assert upload(page, examples.probes("john")[0]) == "Accepted"
    assert upload(page, examples.SILENCE) == "Try again"
    assert "No speech was heard" in shown(page, ".notice").inner_text()
    assert upload(page, examples.FOLDER / "README.md") == "That file cannot be used"
    go_to(page, "Identify")
    assert upload(page, examples.probes("john")[0]) == "Identified"
    assert "john" in shown(page, ".notice p").first.inner_text()
    assert "to 1 for a match" in notice(page)
    assert "llr" not in notice(page)


def test_names_stay_text_from_enrolment_to_deletion(page, service, sign_in):
    sign_in()
    page.wait_for_url("**/#enrol")
    type_name(page, HOSTILE)
    shown(page, "summary").click()
    page.get_by_label("Consent note").fill("<b>signed</b> & filed")
    assert upload(page, *examples.enrolment("cori")) == "Enrolled"
    assert service.voices.info(HOSTILE).consent == "<b>signed</b> & filed"

    page.set_viewport_size({"width": 320, "height": 640})
    for name in ("Verify", "Identify", "Enrol", "Speakers"):
        go_to(page, name)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert shown(page, ".speakers bdi").inner_text() == HOSTILE
    assert page.locator("main img, main b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    shown(page, ".speakers .danger").click()
    page.keyboard.press("Enter")  # the safe choice has the focus
    shown(page, ".speakers .danger").click()
    assert len(service.voices.speakers()) == 1
    page.get_by_role("button", name="Delete for good").click()
    assert outcome(page) == "Deleted"
    assert service.voices.speakers() == []


def test_a_cancelled_recording_is_never_sent(page, service, enrol, sign_in, play):
    enrol("john")
    sign_in()
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    play(examples.digits("john"))
    type_name(page, "john")
    page.keyboard.press("Enter")
    shown(page, ".clock").filter(has_text="0:01").wait_for()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Get digits and record").wait_for()
    assert posts == [f"{service.url}v1/speakers/john/attempts?prompt=true"]


def test_an_open_attempt_does_not_pass_to_the_next_name(page, enrol, sign_in, play):
    for voice in ("cori", "john"):
        enrol(voice)
    sign_in("prompt")
    play(examples.SILENCE)
    answer_prompt(page, "john")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Get digits and record").wait_for()
    type_name(page, "cori")
    assert shown(page, ".digits").text_content() == ""
    have_ready(page, examples.digits("cori"))
    page.keyboard.press("Enter")
    assert outcome(page) == "Accepted"
    assert shown(page, ".notice bdi").inner_text() == "cori"


@pytest.mark.parametrize(("scope", "links", "uploads"), [("prompt", 0, 0), ("verify", 2, 1)])
def test_a_lesser_key_sees_only_what_it_may_do(page, sign_in, scope, links, uploads):
    sign_in(scope)
    assert page.locator("nav a:visible").count() == links
    assert page.locator(".upload:visible").count() == uploads
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Key", exact=True).wait_for()
    assert page.evaluate("sessionStorage.length") == 0


def test_an_enroll_key_is_told_that_it_is_for_applications(page, service):
    page.get_by_label("Key", exact=True).fill(service.voices.store.keys.add("shop", "enroll"))
    page.keyboard.press("Enter")
    assert outcome(page) == "That key is for applications"
    assert page.get_by_label("Key", exact=True).is_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_a_wrong_key_is_told_so(page):
    page.get_by_label("Key", exact=True).fill("not-a-key")
    page.keyboard.press("Enter")
    assert outcome(page) == "That key is not valid"


def test_too_many_prompts_has_a_title_and_a_wait(page, sign_in, play):
    problem = {"code": "too_many_prompts", "detail": "too many are open"}
    refusal = {"status": 429, "json": problem, "headers": {"Retry-After": "7"}}
    page.route("**/attempts?*", lambda route: route.fulfill(**refusal))
    sign_in("prompt")
    play(examples.SILENCE)
    stop_the_clock(page)
    type_name(page, "john")
    page.keyboard.press("Enter")
    assert outcome(page) == "Too many requests for digits"
    assert "Try again in 7 s" in shown(page, ".notice").inner_text()
