"""The application in examples/login/, on another origin than the service."""

import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from earmark import examples
from examples.login.app import create_app
from examples.login.voices import Keys, Voices
from tests.page.steps import HOSTILE, have_ready, press, skip_the_last_pause

ROOT = Path(__file__).parents[2]
PASSWORD = "a long password"
LOGGED_IN = "You are logged in"
ASKED = "Confirm with your voice"


@pytest.fixture
def site(service, host, play):
    play(examples.SILENCE)
    keys = Keys(*(service.voices.store.keys.add(scope, scope) for scope in Keys._fields))
    host.app = create_app(host.origin, Voices(service.url, keys))
    return f"{host.origin}/"


def title(page):
    return page.locator("h1").inner_text()


def error(page):
    return page.get_by_role("alert").inner_text()


def submit(page, label):
    with page.expect_navigation():
        press(page, label)


def give_password(page, username="cori", password=PASSWORD):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    submit(page, "Continue")


def start_signing_up(page, username="cori"):
    page.get_by_role("link", name="Sign up").click()
    page.wait_for_url("**/sign-up")
    give_password(page, username)


def speak(page, *clips):
    """Gives the clips at once, and ends the attempt if they do not."""
    have_ready(page, *clips)
    page.evaluate(
        """(left) => addEventListener("earmark-progress", ({ target }) => {
            if (--left === 0) target.finish();
        })""",
        len(clips),
    )
    with page.expect_navigation():
        page.locator(".record").click()


def give_code(page, code):
    page.get_by_text("My voice is not recognised").click()
    page.get_by_label("Recovery code").fill(code)
    submit(page, "Recover")


def log_in_again(page):
    submit(page, "Log out")
    give_password(page)
    assert title(page) == ASKED


def post(page, site, path):
    """As the page's own script would, with its cookie."""
    return page.request.post(site + path, headers={"Origin": site.rstrip("/")})


@pytest.fixture
def voice():
    return "cori"


@pytest.fixture
def code(page, voice):
    """The recovery code of someone who has signed up, and has just given the password again."""
    start_signing_up(page)
    speak(page, *examples.enrolment(voice))
    shown_once = page.locator(".code").inner_text()
    log_in_again(page)
    return shown_once


def test_sign_up_on_sentences_and_log_in_with_digits(page, play):
    start_signing_up(page, HOSTILE)
    play(examples.enrolment("cori")[0])
    page.clock.install()
    press(page, "Record")
    skip_the_last_pause(page, "0:12")
    page.get_by_role("status").filter(has_text="Keep speaking").wait_for()
    assert 0.3 < page.locator("progress").evaluate("bar => bar.value") < 0.7
    submit(page, "Finish now")
    assert title(page) == LOGGED_IN
    assert page.locator("bdi").inner_text() == HOSTILE
    assert page.locator(".code").count() == 1
    page.reload()
    assert page.locator(".code").count() == 0

    submit(page, "Log out")
    give_password(page, HOSTILE)
    assert title(page) == ASKED
    (before,) = page.context.cookies()
    have_ready(page, examples.digits("cori"))
    submit(page, "Get digits and record")
    assert title(page) == LOGGED_IN
    (after,) = page.context.cookies()
    assert after["httpOnly"]
    assert after["value"] != before["value"]
    page.context.add_cookies([before])
    page.reload()
    assert title(page) == "Log in"


def test_an_impostor_with_the_password_is_kept_out(page, site, code):
    speak(page, examples.digits("john"))
    assert title(page) == ASKED
    assert "not recognised" in error(page)
    give_code(page, "0000-0000-0000-0000-0000-0000")
    assert error(page) == "That recovery code is wrong."

    assert set(post(page, site, "voice/attempt").json()) == {"id", "token"}
    assert "not recognised" in post(page, site, "voice/result").text()  # it is still open
    assert "No recording is under way" in post(page, site, "voice/result").text()
    page.goto(site)
    assert title(page) == ASKED


def test_the_right_voice_is_not_enough(page, site, code):
    assert page.request.post(f"{site}voice/attempt", headers={"Origin": "null"}).status == 403
    submit(page, "Log out")
    give_password(page, password="another password")
    assert error(page) == "The username or the password is wrong."
    assert post(page, site, "voice/attempt").status == 403
    start_signing_up(page)
    assert error(page) == "That username is taken."


@pytest.mark.parametrize("voice", ["ljspeech"])
def test_a_recovery_code_vouches_once_for_a_true_speaker_who_is_locked_out(
    page, service, code, fail
):
    """With `builtin`, this voice's digits sound too unlike its sentences until they are learnt."""
    (speaker,) = service.voices.speakers()
    before = service.voices.verify(speaker.name, examples.digits("ljspeech")).llr
    fail(speaker.name)
    press(page, "Get digits and record")
    page.get_by_role("status").filter(has_text="too many failed attempts").wait_for()

    give_code(page, code.upper())
    speak(page, examples.probes("ljspeech")[0])  # not the digits
    assert "cannot be used" in error(page)
    speak(page, examples.digits("ljspeech"))
    assert title(page) == LOGGED_IN
    assert page.locator(".code").inner_text() != code
    assert service.voices.info(speaker.name).speech_seconds > speaker.speech_seconds
    assert service.voices.verify(speaker.name, examples.digits("ljspeech")).llr > before

    log_in_again(page)
    give_code(page, code)
    assert error(page) == "That recovery code is wrong."
    speak(page, examples.digits("ljspeech"))
    assert title(page) == LOGGED_IN


def test_the_command_in_its_readme_starts_both_servers(tmp_path, monkeypatch):
    readme = (ROOT / "examples" / "login" / "README.md").read_text("utf-8")
    (arguments,) = re.findall("```sh\npython (.*)\n```", readme)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, *arguments.split(), "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            origin, earmark = re.findall(r"http://[\d.:]+", process.stdout.readline())
            with httpx.Client(headers={"Origin": origin}, trust_env=False, timeout=60) as client:
                client.post(f"{origin}/sign-up", data={"username": "cori", "password": PASSWORD})
                opened = client.post(f"{origin}/voice/attempt").json()
                headers = {"Authorization": f"Bearer {opened['token']}"}
                path = f"{earmark}/v1/attempts/{opened['id']}/progress"
                progress = client.get(path, headers=headers)
            assert progress.json()["purpose"] == "enroll"
            assert progress.headers["Access-Control-Allow-Origin"] == origin
            assert list(tmp_path.rglob("voices.db"))
        finally:
            process.terminate()
    assert process.returncode == 0
    assert not list(tmp_path.rglob("voices.db"))
