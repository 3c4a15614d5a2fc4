"""What a person does on the page."""

import base64

HOSTILE = '<img src=x onerror="document.title=1">/علي?#%'
INSTANT_RECORDER = """(clips) => {
    window.MediaRecorder = class {
        start() {
            if (!clips.length) return;
            const data = Uint8Array.from(atob(clips.shift()), (letter) => letter.charCodeAt());
            this.ondataavailable({ data });
            this.onstop();
        }
        stop() { this.onstop(); }
    };
}"""


def have_ready(page, *clips):
    """The next recordings are the clips, without the time that they take to play."""
    page.evaluate(INSTANT_RECORDER, [base64.b64encode(c.read_bytes()).decode() for c in clips])


def press(page, label):
    page.get_by_role("button", name=label).click()


def shown(page, selector):
    return page.locator(f"section:visible {selector}")


def go_to(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.locator(f"section[data-page={name.lower()}]").wait_for()


def outcome(page):
    return shown(page, ".notice h2").inner_text()


def choose(page, *files):
    with page.expect_file_chooser() as chooser:
        shown(page, ".upload").click()
    chooser.value.set_files(files)


def upload(page, *files):
    choose(page, *files)
    return outcome(page)
