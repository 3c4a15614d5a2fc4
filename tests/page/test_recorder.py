"""The element by itself, in a bare page on another origin with a strict policy."""

import socket

import httpx
import pytest
from fastapi import FastAPI
from fastapi.responses import HTMLResponse

from earmark import examples
from examples.login.__main__ import serving, url_of
from tests.page.steps import (
    have_ready,
    hold,
    press,
    skip_the_last_pause,
    stop_the_clock,
    until,
    when_held,
)

WATCH = """() => {
    window.told = [];
    for (const kind of ["end", "error"]) {
        addEventListener(`earmark-${kind}`, ({ detail }) => {
            told.push(detail.verdict ?? detail.code);
        });
    }
    window.streams = [];
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wanted) => {
        streams.push(await open(wanted));
        return streams.at(-1);
    };
}"""
GIVE = """(recorder, { id, token }) => {
    recorder.setAttribute("attempt", id);
    recorder.setAttribute("token", token);
}"""


def bare_host(service_url):
    app = FastAPI()
    policy = (
        f"default-src 'none'; script-src {service_url}; connect-src {service_url}; img-src data:; "
        "require-trusted-types-for 'script'"
    )
    text = (
        '<!doctype html><link rel="icon" href="data:,">'
        f'<script type="module" src="{service_url}static/earmark.js"></script>'
        "<earmark-recorder>Not loaded</earmark-recorder>"
    )
    app.get("/")(lambda: HTMLResponse(text, headers={"Content-Security-Policy": policy}))
    return app


@pytest.fixture
def site(service, host):
    host.app = bare_host(service.url)
    return f"{host.origin}/"


@pytest.fixture
def give(page, service, enrol, play):
    """Opens an attempt, as an application's server would, and gives it to the element."""
    enrol("cori")
    headers = {"Authorization": f"Bearer {service.voices.store.keys.add('shop', 'admin')}"}
    page.evaluate(WATCH)
    play(examples.SILENCE)

    def attempt(name="cori", **options):
        url = f"{service.url}v1/speakers/{name}/attempts"
        opened = httpx.post(url, params=options, headers=headers, trust_env=False, timeout=60)
        page.locator("earmark-recorder").evaluate(GIVE, opened.raise_for_status().json())

    return attempt


@pytest.fixture
def posts(page):
    """The last word of each address that the page posts to."""
    sent = []
    page.on("request", lambda r: r.method == "POST" and sent.append(r.url.rsplit("/", 1)[1]))
    return sent


def told(page, count=1):
    until(page, f"() => told.length === {count}")
    return page.evaluate("told.at(-1)")


def message(page):
    return page.get_by_role("status")


def is_released(page):
    return page.evaluate("streams.length > 0 && streams.every((stream) => !stream.active)")


def test_a_pause_of_three_seconds_amid_the_digits_cuts_nobody_off(page, give, play, posts):
    play(examples.digits("cori"), pause=(3.5, 3))  # in the gap after the fifth digit
    give(prompt=True)
    page.clock.install()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Done speaking").wait_for()
    assert page.locator(".digits").text_content() == examples.SPOKEN_DIGITS
    skip_the_last_pause(page, "0:11")
    assert told(page) == "accept"
    assert posts == ["audio"]
    assert message(page).inner_text() == "Your voice was recognised."
    assert is_released(page)


def test_a_silent_microphone_is_noticed_and_costs_no_answer(page, give, posts):
    give(prompt=True)
    stop_the_clock(page)
    press(page, "Record")
    page.get_by_role("button", name="Done speaking").wait_for()
    page.clock.run_for(4000)
    assert "Nothing has been heard" in message(page).inner_text()
    page.clock.run_for(5000)
    assert told(page) == "silent_microphone"
    assert "unmute it" in message(page).inner_text()
    assert posts == []
    assert is_released(page)
    have_ready(page, examples.digits("cori"))
    press(page, "Record")
    assert told(page, 2) == "accept"


@pytest.mark.parametrize(
    ("fault", "step"), [("NotFoundError", "Connect one"), ("NotAllowedError", "Allow it")]
)
def test_a_missing_microphone_gets_a_next_step_and_opens_no_attempt(page, fault, step):
    page.evaluate(WATCH)
    page.locator("earmark-recorder").evaluate(
        """(recorder, fault) => {
            recorder.getAttempt = () => told.push("asked");
            navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", fault));
        }""",
        fault,
    )
    press(page, "Record")
    assert told(page) == "no_microphone"
    assert step in message(page).inner_text()


def test_advice_is_shown_and_the_attempt_goes_on(page, give, posts):
    give(prompt=True)
    have_ready(page, examples.probes("cori")[0])
    press(page, "Record")
    message(page).filter(has_text="not the digits asked for").wait_for()
    page.get_by_role("button", name="Done speaking").wait_for()
    press(page, "Cancel")
    page.get_by_role("button", name="Record").wait_for()
    assert page.locator(".record:focus").count() == 1
    assert is_released(page)
    have_ready(page, examples.digits("cori"))
    page.keyboard.press("Enter")
    assert told(page) == "accept"
    assert posts == ["audio", "audio"]


def test_it_waits_for_the_speaker_after_a_recording_without_speech(page, give):
    give()
    have_ready(page, examples.SILENCE, examples.probes("cori")[0])
    press(page, "Record")
    message(page).filter(has_text="No speech was heard").wait_for()
    assert page.locator("earmark-recorder").get_attribute("state") == "idle"
    press(page, "Record")
    assert told(page) == "accept"


def test_removing_it_releases_the_microphone_and_sends_nothing(page, give, posts):
    give(prompt=True)
    press(page, "Record")
    page.get_by_role("button", name="Done speaking").wait_for()
    page.evaluate(
        """() => new Promise((idle) => {
            const recorder = document.querySelector("earmark-recorder");
            recorder.addEventListener("earmark-state", idle);
            recorder.remove();
        }).then(() => {})"""
    )
    assert is_released(page)
    assert posts == []


def test_a_lost_connection_and_a_wrong_token_are_told(page, give):
    give(prompt=True)
    have_ready(page, examples.digits("cori"))
    page.route("**/audio", lambda route: route.abort(), times=1)
    press(page, "Record")
    assert told(page) == "unreachable"
    page.locator("earmark-recorder").evaluate("each => each.setAttribute('token', 'wrong')")
    press(page, "Record")
    assert told(page, 2) == "attempt_expired"
    assert is_released(page)


def test_a_recording_that_hangs_can_be_cancelled_and_sent_again(page, give, posts):
    give(prompt=True)
    have_ready(page, examples.digits("cori"))
    held = hold(page, "**/audio")
    press(page, "Record")
    when_held(page, held)
    press(page, "Cancel")
    assert told(page) == "cancelled"
    assert is_released(page)
    press(page, "Send again")
    assert told(page, 2) == "accept"
    assert posts == ["audio", "audio"]


def test_a_recording_whose_answer_alone_was_lost_is_not_heard_twice(page, give, posts):
    def lose_the_answer(route):
        route.fetch(post_data=examples.digits("cori").read_bytes())
        route.abort()

    give(prompt=True)
    have_ready(page, examples.digits("cori"))
    page.route("**/audio", lose_the_answer)
    press(page, "Record")
    assert told(page) == "unreachable"
    press(page, "Send again")
    assert told(page, 2) == "accept"
    assert posts == ["audio"]


def test_an_origin_that_is_not_allowed_gets_no_recorder_and_no_answer(browser, service):
    key = service.voices.store.keys.add("shop", "prompt")
    url, headers = f"{service.url}v1/speakers/cori/attempts", {"Authorization": f"Bearer {key}"}
    opened = httpx.post(url, headers=headers, trust_env=False, timeout=60).json()
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        serving(bare_host(service.url), listener),
        browser.new_context() as context,
    ):
        page = context.new_page()
        page.goto(url_of(listener))
        assert page.get_by_text("Not loaded").is_visible()
        assert page.evaluate("customElements.get('earmark-recorder') === undefined")
        answer = page.evaluate(
            """([url, token]) => fetch(url, { headers: { Authorization: `Bearer ${token}` } })
                .then(() => "answered", () => "blocked")""",
            [f"{service.url}v1/attempts/{opened['id']}/progress", opened["token"]],
        )
        assert answer == "blocked"
