"""An admin's pages: speakers, keys, the overview and timelines."""

import re
import time
from datetime import UTC, datetime

import pytest

from earmark import examples
from tests.page.steps import (
    HOSTILE,
    go_to,
    hold,
    meeting,
    notice,
    outcome,
    press,
    shown,
    stop_the_clock,
    texts,
    until,
    upload,
    when_held,
)

LIST = "**/v1/speakers?*"
DAY_S = 24 * 3600


@pytest.fixture
def visit(page, sign_in):
    def as_admin(tab):
        sign_in()
        go_to(page, tab)

    return as_admin


def total(page):
    until(page, "() => document.querySelector('.total').textContent")
    return shown(page, ".total").inner_text()


def names(page):
    total(page)
    return shown(page, ".speakers .about a").all_inner_texts()


def search(page, text):
    with page.expect_request(LIST):
        page.get_by_role("searchbox").fill(text)
    return names(page)


def open_speaker(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    shown(page, ".facts").wait_for()


def test_a_search_shows_only_what_matches_whatever_the_case_or_accents(page, enrol, visit):
    everyone = ["alice smith", "Bob", "Émile", "mwhw", "Zoe"]
    enrol("cori", *everyone)
    visit("Speakers")
    assert (names(page), total(page)) == (everyone, "5 speakers")
    assert search(page, "mwh") == ["mwhw"]
    assert total(page) == "1 speaker matches “mwh”"
    assert search(page, "Alice Smith") == ["alice smith"]
    assert search(page, "emile") == ["Émile"]
    assert search(page, "absent") == []
    assert "No enrolled name matches “absent”" in total(page)
    assert shown(page, ".danger").count() == 0
    assert search(page, "") == everyone

    held = hold(page, LIST)
    page.get_by_role("searchbox").fill("bob")
    late = when_held(page, held)
    assert search(page, "zoe") == ["Zoe"]
    with page.expect_request_finished():
        late.continue_()
    assert names(page) == ["Zoe"]


def test_locks_are_listed_and_unlocking_tells_the_truth(page, service, enrol, fail, visit):
    enrol("cori", "free", "freed meanwhile", "gone", "locked")
    for name in ("freed meanwhile", "gone", "locked"):
        fail(name)
    visit("Speakers")
    with page.expect_request(f"{LIST}locked=true*"):
        page.get_by_label("Locked only").check()
    assert total(page) == "3 locked speakers"
    assert re.fullmatch(r"Locked for \d+ s", texts(page, ".badge")[0])

    service.voices.store.guesses.forgive("freed meanwhile")
    service.voices.delete("gone")
    expected = {"freed meanwhile": "There was no lock", "gone": "There was no lock"}
    for index, (name, title) in enumerate((expected | {"locked": "Unlocked"}).items(), start=1):
        press(page, f"Unlock {name}")
        assert texts(page, f"li:nth-child({index}) .notice h2") == [title]
    assert not service.voices.store.guesses.locked_for("locked")
    assert shown(page, ".badge").count() == 0
    assert total(page) == "No enrolled name is locked."


def test_deleting_far_down_the_list_stays_there_and_needs_no_refresh(page, service, enrol, visit):
    enrol("cori", *(f"caller {number:02}" for number in range(55)))
    visit("Speakers")
    assert (len(names(page)), total(page)) == (50, "55 speakers")
    press(page, "Show more")
    press(page, "Delete caller 51")
    page.route(LIST, lambda route: route.abort())
    before = page.evaluate("scrollY")
    press(page, "Delete for good")
    assert outcome(page) == "Deleted"
    assert abs(page.evaluate("scrollY") - before) < 100 < before
    assert (len(names(page)), total(page)) == (54, "54 speakers")
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "caller 52"

    page.keyboard.press("Enter")
    shown(page, ".facts").wait_for()
    page.go_back()
    assert shown(page, ".speakers :focus").inner_text() == "caller 52"
    assert len(names(page)) == 54


def test_a_list_that_hangs_offers_a_way_out(page, enrol, sign_in):
    enrol("cori")
    sign_in()
    stop_the_clock(page)
    held = hold(page, LIST)
    go_to(page, "Speakers")
    when_held(page, held)
    page.clock.run_for(5000)
    press(page, "Stop waiting")
    assert shown(page, ".notice h2").inner_text() == "Cancelled"
    press(page, "Try again")
    assert names(page) == ["cori"]


def test_a_speakers_page_has_their_terms_takes_and_groups(page, service, enrol, visit):
    expires = datetime(2090, 6, 15, 12, tzinfo=UTC)
    enrol("cori", HOSTILE, consent="<b>form</b> 7", expires=expires)
    service.voices.enroll(HOSTILE, examples.probes("john")[0], trusted=True)
    page.context.new_cdp_session(page).send(
        "Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"}
    )
    visit("Speakers")
    open_speaker(page, HOSTILE)
    facts = shown(page, ".facts").inner_text()
    assert "<b>form</b> 7" in facts
    assert re.search(r"Jun 15, 2090, 9:00\sPM GMT\+9", facts)

    page.get_by_role("combobox", name="Group").fill("night/shift")
    page.keyboard.press("Enter")
    press(page, "Remove from night/shift")
    shown(page, ".groups").get_by_text("In no group").wait_for()
    assert service.voices.groups() == {}

    assert "vouched for" in texts(page, ".takes li")[1]
    page.route("**/v1/speakers/*?", lambda route: route.abort(), times=1)  # the refresh
    press(page, "Undo take 2")
    press(page, "Undo for good")
    assert texts(page, ".takes .notice h2") == ["Take undone"]
    assert texts(page, ".loading .notice h2") == ["No answer"]
    assert [take.trusted for take in service.voices.info(HOSTILE).takes] == [False]

    press(page, "Delete")
    press(page, "Delete for good")
    assert "No voiceprint is held" in texts(page, ".absent:visible")[0]
    history = [line.splitlines()[0] for line in texts(page, ".history li")]
    assert history[:4] == ["Deleted", "Take undone", "Removed from a group", "Added to a group"]
    assert page.locator("main img, main b").count() == 0


def test_a_speakers_history_has_the_true_reasons_and_the_lock(page, service, enrol, fail, visit):
    enrol("cori")
    audit = service.voices.store.audit
    for _ in range(20):
        audit.record("door", "verify", "cori", "retry", "too_noisy")
    fail("cori", times=4)
    headers = {"Authorization": f"Bearer {service.voices.store.keys.add('kiosk', 'verify')}"}
    told = page.request.post(
        f"{service.url}v1/speakers/cori/verify",
        headers=headers,
        data=examples.probes("john")[0].read_bytes(),
    )
    assert told.json()["reason"] == "not_accepted"
    visit("Speakers")
    open_speaker(page, "cori")
    assert "Locked for" in shown(page, ".facts").inner_text()
    lock, failure = sorted(texts(page, ".history li")[:2])
    assert re.match(r"Locked\s+For 60 s", lock)
    assert re.search("(Another voice|Too close to call) · .* · by kiosk", failure)
    press(page, "Show more")
    assert "Too noisy" in texts(page, ".history li:nth-child(22)")[0]

    for title in ("Unlocked", "There was no lock"):
        press(page, "Unlock")
        assert outcome(page) == title


def test_keys_are_made_shown_once_and_revoked(page, service, enrol, visit):
    keys = service.voices.store.keys
    enrol("cori")
    service.voices.add_to_group("staff", "cori")
    visit("Keys")
    page.keyboard.type(HOSTILE)
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    page.get_by_label("Search only in the group staff").check()
    page.get_by_label("likeliest").check()
    page.keyboard.press("Enter")
    assert outcome(page) == "Key made"
    secret = shown(page, ".secret").inner_text()
    made = keys.find(secret)
    assert (made.name, made.scope, [*made.groups], made.likeliest) == (
        HOSTILE,
        "verify",
        ["staff"],
        True,
    )
    go_to(page, "Verify")
    assert secret not in page.content()

    go_to(page, "Keys")
    press(page, f"Revoke {HOSTILE}")
    press(page, "Revoke for good")
    assert outcome(page) == "Revoked"
    assert keys.find(secret) is None

    press(page, "Revoke admin")
    assert "you will be signed out" in page.get_by_role("dialog").inner_text()
    with page.expect_navigation():
        press(page, "Revoke for good")
    assert outcome(page) == "You were signed out"


def test_a_revoked_key_leads_to_sign_in_with_nothing_left(page, service, enrol, visit):
    enrol("cori", consent="form 7")
    visit("Speakers")
    open_speaker(page, "cori")
    service.voices.store.keys.revoke("admin")
    page.get_by_role("link", name="Verify").click()  # which itself asks for nothing
    page.get_by_label("Key", exact=True).wait_for()
    assert outcome(page) == "You were signed out"
    assert "Authorization" not in notice(page)
    assert not re.search("cori|form 7", page.content() + page.url)
    assert page.evaluate("sessionStorage.length") == 0


def test_the_overview_counts_verdicts_and_says_what_they_rest_on(page, service, enrol, fail, visit):
    enrol("cori", "cori", "cori again")
    enrol("john")
    fail("john")
    store = service.voices.store
    store.audit.record("door", "verify", "cori", "accept", "match")
    store.database.clock = lambda: time.time() - 3 * DAY_S
    for _ in range(2):
        store.audit.record("door", "verify", "cori", "retry", "too_noisy")
    store.database.clock = time.time
    held = hold(page, "**/v1/duplicates?*")
    visit("Overview")

    assert texts(page, ".legend li") == ["Accepted: 1", "Asked to retry: 2", "Rejected: 0"]
    assert texts(page, ".tiles dd") == ["3", "1", "Not encrypted"]
    assert re.search(r"Too noisy\s+Asked to retry · 2 times", texts(page, ".reasons")[0])
    columns = shown(page, ".charts > .bars > div").all()
    assert [column.locator("span").count() for column in columns] == [0, 0, 0, 1, 0, 0, 1]
    assert "builtin" in shown(page, ".caution").inner_text()
    assert texts(page, ".thresholds li")[0].startswith("builtin · 3 speakers")
    page.get_by_label("Period").select_option("Today")
    assert texts(page, ".legend li")[:2] == ["Accepted: 1", "Asked to retry: 0"]

    when_held(page, held).continue_()
    assert texts(page, ".duplicates a") == ["cori", "cori again"]
    assert "llr" not in page.locator("main").inner_text()
    page.get_by_role("link", name="1 locked name").click()
    assert names(page) == ["john"]


def test_a_large_store_is_searched_for_duplicates_only_when_asked(page, visit):
    def enlarge(route):
        route.fulfill(json=route.fetch().json() | {"speakers": 50_000})

    page.route("**/v1/overview?*", enlarge)
    held = hold(page, "**/v1/duplicates?*")
    visit("Overview")
    assert texts(page, ".charts .empty") == ["No verdicts were given in this period."]
    assert not held
    press(page, "Compare them")
    when_held(page, held)
    press(page, "Cancel")
    assert outcome(page) == "Cancelled"
    press(page, "Try again")
    assert texts(page, ".duplicates li") == ["No two names seem to share a voice."]


def test_a_timeline_names_the_turns_and_plays_the_browsers_copy(page, enrol, visit, tmp_path):
    enrol("cori")
    visit("Timeline")
    assert upload(page, meeting(tmp_path)) == "2 voices in 2 turns"
    assert texts(page, ".turns bdi") == ["cori", "Unnamed voice 2"]
    press(page, "Play Unnamed voice 2")
    assert texts(page, ".turns [aria-current] bdi") == ["Unnamed voice 2"]
    audio = page.locator("audio")
    assert audio.evaluate("it => it.src.startsWith('blob:') && !it.paused && it.currentTime > 5")
    go_to(page, "Verify")
    assert audio.evaluate("it => it.paused")

    go_to(page, "Timeline")
    assert upload(page, examples.FOLDER / "README.md") == "That file cannot be used"
    assert not shown(page, ".player").is_visible()
