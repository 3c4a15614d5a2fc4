"""What a person does on the page."""

import base64
import wave
from datetime import datetime, timedelta

import numpy as np

from earmark import examples, load_audio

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
TOLD = "() => document.querySelector('section:not([hidden]) .result .notice')"


def write_wav(path, samples, rate):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path


def until(page, condition):
    """A locator looks only twice a second once it has waited a little, which adds up."""
    page.wait_for_function(condition, polling=20)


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
    until(page, TOLD)
    return shown(page, ".result .notice h2").inner_text()


def notice(page):
    return shown(page, ".result .notice").inner_text()


def type_name(page, text):
    shown(page, "[name=speaker]").fill(text)


def stop_the_clock(page):
    """From now on, the page's time passes only when the test says so."""
    page.clock.pause_at(datetime.now() + timedelta(minutes=1))


def skip_the_last_pause(page, speech_ends):
    """Lets a recording run to that time on its clock, and then ends the silence after it at once.

    The page's clock must have been installed.
    """
    shown_time = "document.querySelector('earmark-recorder').shadowRoot.querySelector('.clock')"
    until(page, f"() => {shown_time}.textContent >= '{speech_ends}'")
    page.clock.fast_forward(5000)


def hold(page, pattern):
    """The next request that fits gets no answer, until its route in the list is continued."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)
    return held


def when_held(page, held):
    while not held:
        page.wait_for_timeout(20)
    return held.pop()


def choose(page, *files):
    with page.expect_file_chooser() as chooser:
        shown(page, ".upload").click()
    chooser.value.set_files(files)


def upload(page, *files):
    choose(page, *files)
    return outcome(page)


def texts(page, selector):
    """Of all that fit, once there is one."""
    found = shown(page, selector)
    found.first.wait_for()
    return found.all_inner_texts()


def meeting(folder):
    """A recording in which one voice speaks, and then another."""
    clips = [examples.enrolment(voice)[0] for voice in ("cori", "john")]
    samples = np.concatenate([load_audio(clip, rate=16_000).samples for clip in clips])
    return write_wav(folder / "meeting.wav", samples, 16_000)
