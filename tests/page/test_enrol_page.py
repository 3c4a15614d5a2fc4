import re
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

import pytest

from earmark import examples, load_audio
from tests.page.steps import (
    HOSTILE,
    choose,
    go_to,
    have_ready,
    hold,
    notice,
    outcome,
    press,
    shown,
    type_name,
    upload,
    when_held,
    write_wav,
)

CORI, JOHN = examples.enrolment("cori"), examples.enrolment("john")
EXPIRY = datetime(2090, 6, 15, 12, tzinfo=UTC)
NO_OPTIONS = ("", "", False)
LOOK_UP = "**/v1/speakers/*"
ENROLMENT = "**/enrollments?*"


@pytest.fixture(autouse=True)
def calls(page, sign_in, play):
    """The options of each enrolment that the page sends."""
    sent = []

    def note(request):
        if "/enrollments" in request.url:
            sent.append(dict(parse_qsl(urlsplit(request.url).query)))

    page.on("request", note)
    play(examples.SILENCE)
    sign_in()
    page.locator("section[data-page=enrol]").wait_for()
    shown(page, "summary").click()
    return sent


def set_options(page, replace=True):
    page.get_by_label("Consent note").fill("form 7")
    page.get_by_label("Erase on").fill("2080-03-10")
    shown(page, "[name=replace]").set_checked(replace)


def options(page):
    note, expiry = (page.get_by_label(text).input_value() for text in ("Consent note", "Erase on"))
    return note, expiry, shown(page, "[name=replace]").is_checked()


def start_saying(page, clip):
    have_ready(page, clip)
    shown(page, ".record").click()


def say(page, clip):
    start_saying(page, clip)
    return outcome(page)


def leave_and_return(page):
    go_to(page, "Verify")
    go_to(page, "Enrol")


def rename_and_back(page):
    shown(page, "[name=speaker]").press("End")
    page.keyboard.press("x")
    page.keyboard.press("Backspace")


def empty_the_name(page):
    type_name(page, "")


def test_a_failed_upload_leaves_no_options_for_the_next_name(page, service, calls):
    before = service.voices.enroll("john", JOHN[0])
    type_name(page, "cori")
    set_options(page)
    shown(page, "summary").click()
    assert upload(page, examples.SILENCE) == "Try again"
    type_name(page, "john")
    assert upload(page, JOHN[1]) == "Added"
    assert calls[-1] == {}
    john = service.voices.info("john")
    assert john.speech_seconds > before.speech_seconds
    assert (john.consent, john.expires) == (None, None)


def test_options_wait_for_a_first_name_and_then_belong_to_it(page):
    for undo in (rename_and_back, rename_and_back, leave_and_return, empty_the_name):
        set_options(page)
        if not shown(page, "[name=speaker]").input_value():
            shown(page, "[name=speaker]").press_sequentially("cori")
            page.keyboard.press("Tab")
            type_name(page, "cori ")  # the same name
        assert options(page) == ("form 7", "2080-03-10", True)
        undo(page)
        assert options(page) == NO_OPTIONS
    assert "were cleared" in shown(page, ".remark").inner_text()
    set_options(page)
    shown(page, "[name=speaker]").press_sequentially("john")
    assert options(page) == ("form 7", "2080-03-10", True)


def test_replacing_asks_first_and_inherits_no_terms(page, service, enrol, calls):
    enrol("john", HOSTILE, consent="<b>old</b> note", expires=EXPIRY)
    page.set_viewport_size({"width": 320, "height": 640})
    type_name(page, HOSTILE)
    shown(page, "[name=replace]").check()
    choose(page, CORI[0])
    asked = page.get_by_role("dialog").inner_text()
    assert all(text in asked for text in (HOSTILE, "<b>old</b> note", "2090"))
    assert page.get_by_role("dialog").evaluate("box => box.scrollWidth === box.clientWidth")
    page.keyboard.press("Enter")  # the safe choice has the focus
    assert outcome(page) == "Not replaced"
    assert calls == []

    choose(page, CORI[0])
    press(page, "Replace for good")
    assert outcome(page) == "Replaced"
    assert "No consent note" in notice(page)
    assert "No expiry" in notice(page)
    now = service.voices.info(HOSTILE)
    assert (now.consent, now.expires) == (None, None)


def test_a_failed_look_up_still_asks_and_leaving_declines(page, enrol, calls):
    enrol("john")
    leave_and_return(page)
    page.route(LOOK_UP, lambda route: route.abort())
    type_name(page, "john")
    set_options(page)
    choose(page, CORI[0])
    assert "could not be looked up" in page.get_by_role("dialog").inner_text()
    page.go_back()
    page.locator("dialog").wait_for(state="detached")
    go_to(page, "Enrol")
    assert calls == []


def test_a_free_name_is_not_sent_as_a_replacement(page, calls):
    type_name(page, "cori")
    set_options(page)
    assert upload(page, CORI[0]) == "Enrolled"
    assert set(calls[0]) == {"consent", "expires"}
    assert "form 7" in notice(page)
    assert "2080" in notice(page)


def test_vouching_is_a_confirmed_second_step_for_one_call(page, service, calls):
    type_name(page, "cori")
    assert say(page, CORI[0]) == "Enrolled"
    first = service.voices.info("cori").speech_seconds
    assert say(page, JOHN[0]) == "The voices differ"
    assert "by other means" in notice(page)
    assert "audit trail" in notice(page)
    assert "trusted" not in notice(page)
    press(page, "Vouch for the speaker")
    page.keyboard.press("Enter")  # the safe choice has the focus
    page.locator("dialog").wait_for(state="detached")
    assert len(calls) == 2

    page.keyboard.press("Enter")  # and it returns to the offer
    press(page, "Vouch and enrol")
    shown(page, ".notice.accept").wait_for()
    assert outcome(page) == "Added"
    assert calls[-1] == {"trusted": "true"}
    assert service.voices.info("cori").speech_seconds > first
    say(page, CORI[1])
    assert calls[3:] == [{}]


def test_the_offer_goes_with_the_name_or_the_page(page, enrol):
    enrol("cori")
    type_name(page, "cori")
    offer = page.get_by_role("button", name="Vouch for the speaker")
    for move_on in (rename_and_back, leave_and_return):
        assert upload(page, JOHN[0]) == "The voices differ"
        assert offer.count() == 1
        move_on(page)
        assert offer.count() == 0

    held = hold(page, ENROLMENT)
    choose(page, JOHN[0])
    leave_and_return(page)
    when_held(page, held).continue_()
    assert outcome(page) == "That did not work"
    assert offer.count() == 0


def test_a_sitting_is_one_call_that_keeps_its_terms(page, service, enrol, voiceprints, calls):
    whole = voiceprints["cori"].speaker.speech_seconds
    enrol("john", "cori")
    type_name(page, "cori")
    set_options(page)
    start_saying(page, CORI[0])
    press(page, "Replace for good")
    assert outcome(page) == "Replaced"
    first = service.voices.info("cori")
    assert say(page, examples.SILENCE) == "Try again"
    assert say(page, CORI[1]) == "Added"
    assert calls[-1] == {"replace": "true"}
    now = service.voices.info("cori")
    assert (now.speech_seconds, now.consent, now.expires) == (whole, "form 7", first.expires)
    added = float(shown(page, ".notice .detail").first.inner_text().split()[0])
    assert added == pytest.approx(whole - first.speech_seconds, abs=0.06)


def test_a_sitting_never_undoes_what_was_done_elsewhere(page, service, calls):
    type_name(page, "cori")
    assert say(page, CORI[0]) == "Enrolled"
    assert say(page, CORI[1]) == "Added"
    service.voices.delete("cori")
    assert say(page, CORI[0]) == "Enrolled"
    held = service.voices.enroll("cori", CORI[1]).speech_seconds
    for probe in examples.probes("cori"):  # the second follows an addition, which starts nothing
        assert say(page, probe) == "Added"
    assert service.voices.info("cori").speech_seconds > held
    assert calls == [{}, {"replace": "true"}, {}, {}, {}]


def test_a_name_deleted_just_after_the_check_stays_deleted(page, service):
    def delete_first(route):
        service.voices.delete("cori")
        route.continue_()

    type_name(page, "cori")
    assert say(page, CORI[0]) == "Enrolled"
    page.route(ENROLMENT, delete_first)
    assert say(page, CORI[1]) == "That did not work"
    assert service.voices.speakers() == []


@pytest.mark.parametrize(
    "interrupt",
    [
        rename_and_back,
        leave_and_return,
        pytest.param(lambda page: page.clock.fast_forward("10:01"), id="idle"),
        pytest.param(lambda page: page.clock.set_system_time("2070-01-01"), id="asleep"),
        pytest.param(lambda page: upload(page, examples.probes("cori")[1]), id="upload"),
        pytest.param(lambda page: page.route(LOOK_UP, lambda route: route.abort()), id="unsure"),
    ],
)
def test_an_interrupted_sitting_gives_way_to_plain_additions(page, calls, interrupt):
    page.clock.install()
    type_name(page, "cori")
    assert [say(page, clip) for clip in CORI] == ["Enrolled", "Added"]
    assert calls[-1] == {"replace": "true"}
    interrupt(page)
    assert say(page, examples.probes("cori")[0]) == "Added"
    assert not any(calls[2:])


def test_an_eleventh_recording_is_a_plain_addition(page, calls):
    type_name(page, "cori")
    outcomes = [say(page, examples.probes("cori")[0]) for _ in range(11)]
    assert outcomes == ["Enrolled", *["Added"] * 10]
    assert calls == [{}, *[{"replace": "true"}] * 9, {}]


def test_a_sitting_too_large_for_one_call_gives_way_to_a_plain_addition(page, calls):
    type_name(page, "cori")
    assert say(page, CORI[0]) == "Enrolled"
    problem = {"code": "over_limit", "detail": "too large"}
    page.route(ENROLMENT, lambda route: route.fulfill(status=413, json=problem), times=1)
    assert say(page, CORI[1]) == "Added"
    assert calls == [{}, {"replace": "true"}, {}]


def test_a_name_that_is_spelt_like_another_asks_first(page, service, enrol, calls):
    enrol("cori", "Aná")
    type_name(page, "ana")
    choose(page, CORI[0])
    assert "Aná is enrolled already" in page.get_by_role("dialog").inner_text()
    page.keyboard.press("Enter")  # the safe choice has the focus
    assert outcome(page) == "A name like it is enrolled"
    assert calls == []
    press(page, "Add it to Aná")
    assert outcome(page) == "Added"
    assert [speaker.name for speaker in service.voices.speakers()] == ["Aná"]

    type_name(page, "ana")
    choose(page, JOHN[0])
    press(page, "Enrol as another person")
    assert outcome(page) == "Enrolled"
    assert upload(page, JOHN[1]) == "Added"  # now that it is enrolled, nothing is asked


def test_the_advice_after_too_little_speech_works_when_followed(page, tmp_path):
    def speech_of(seconds):
        samples = load_audio(CORI[0], rate=16_000).samples[: int(seconds * 16_000)]
        return write_wav(tmp_path / f"{seconds}.wav", samples, 16_000)

    type_name(page, "cori")
    assert upload(page, speech_of(2)) == "Try again"
    assert "s more" not in notice(page)
    (asked,) = re.findall(r"at least ([\d.]+) s, not counting pauses", notice(page))
    pauses_s = 1
    assert upload(page, speech_of(float(asked) + pauses_s)) == "Enrolled"


def test_a_recording_that_got_no_answer_is_sent_again_under_its_own_name_only(page, service):
    again = page.get_by_role("button", name="Send again")
    page.route(ENROLMENT, lambda route: route.abort(), times=2)
    type_name(page, "cori")
    assert say(page, CORI[0]) == "No answer"
    rename_and_back(page)
    assert not again.is_visible()
    set_options(page, replace=False)
    assert say(page, CORI[0]) == "No answer"
    again.click()
    assert outcome(page) == "Enrolled"
    assert service.voices.info("cori").consent == "form 7"
