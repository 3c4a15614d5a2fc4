"""Every screen, at both widths and in both colour schemes."""

from itertools import product

import pytest

from earmark import examples
from tests.page.steps import HOSTILE, go_to, meeting, press, shown, texts, type_name, upload

PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 800}
TABS = ("Verify", "Identify", "Enrol", "Timeline", "Speakers", "Keys", "Overview")
VIOLATIONS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}"""
IS_UNCOVERED = """(control) => {
    const { left, right, top, bottom } = control.getBoundingClientRect();
    const hit = control.getRootNode().elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return hit === control && top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
}"""


@pytest.fixture
def screens(page, service, enrol, fail, sign_in, tmp_path):
    """Brings up each screen in turn, with something on it, and gives its name."""
    enrol("cori", "cori", HOSTILE, consent="Signed form 7, kept at the front desk")
    service.voices.enroll("cori", examples.probes("cori")[1], groups=["staff"], trusted=True)
    enrol("john")
    fail("john")
    for verdict, reason in (("retry", "too_noisy"), ("reject", "mismatch")):
        service.voices.store.audit.record("door", "verify", "cori", verdict, reason)

    def tour():
        yield "sign-in"
        sign_in()
        type_name(page, "john")
        upload(page, examples.SILENCE)
        yield "verify"
        go_to(page, "Identify")
        upload(page, examples.enrolment("john")[0])
        yield "identify"
        go_to(page, "Enrol")
        shown(page, "summary").click()
        type_name(page, "cori")
        upload(page, examples.SILENCE)
        yield "enrol"
        go_to(page, "Timeline")
        upload(page, meeting(tmp_path))
        yield "timeline"
        go_to(page, "Speakers")
        texts(page, ".speakers li")
        yield "speakers"
        page.get_by_role("link", name="cori", exact=True).click()
        texts(page, ".takes li")
        texts(page, ".history li")
        yield "speaker"
        press(page, "Undo take 2")
        yield "question"
        page.keyboard.press("Escape")
        go_to(page, "Keys")
        page.keyboard.type("front door\n")
        texts(page, ".keys li:nth-child(2)")
        page.get_by_label("also verifies files").check()
        yield "keys"
        go_to(page, "Overview")
        shown(page, "summary").click()
        texts(page, ".duplicates li")
        yield "overview"

    return tour()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_no_screen_has_a_violation_or_is_wider_than_the_window(page, screens):
    from axe_playwright_python.sync_playwright import Axe

    page.evaluate(Axe().axe_script)
    for screen in screens:
        for size, scheme in product((PHONE, DESKTOP), ("dark", "light")):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(VIOLATIONS) == [], (screen, size, scheme)
            assert fits(page), (screen, size)


def test_on_a_phone_with_large_text_the_tabs_fit_and_record_is_in_view(page, enrol, sign_in, play):
    enrol("cori", "cori", HOSTILE)
    page.set_viewport_size(PHONE)
    sign_in()
    for size, tab in product(("100%", "200%"), TABS):
        page.evaluate("(size) => { document.documentElement.style.fontSize = size; }", size)
        go_to(page, tab)
        assert fits(page), (size, tab)
        controls = page.locator("nav a, section:visible .record").all()
        assert all(control.evaluate(IS_UNCOVERED) for control in controls), (size, tab)

    play(examples.SILENCE)
    go_to(page, "Verify")
    page.keyboard.type("cori\n")
    done = page.get_by_role("button", name="Done speaking")
    controls = [done.element_handle(), *shown(page, ".digits span").all()]
    assert all(control.evaluate(IS_UNCOVERED) for control in controls)


def test_the_keyboard_reaches_every_tab_and_lands_in_its_page(page, enrol, sign_in):
    enrol("cori")
    sign_in()
    for tab in reversed(TABS):
        for _ in range(len(TABS) + 1):
            page.keyboard.press("Shift+Tab")
            if page.evaluate("document.activeElement.textContent") == tab:
                break
        page.keyboard.press("Enter")
        page.locator(f"section[data-page={tab.lower()}]:focus-within").wait_for()
