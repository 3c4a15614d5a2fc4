"""The API reference's own page, as someone who tries a route there uses it."""

from earmark import examples


def test_an_accented_name_is_enrolled_from_a_form_with_a_spare_row(browser, service):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{service.url}docs")
        page.get_by_role("button", name="Authorize").click()
        dialog = page.locator(".auth-container", has_text="HTTPBearer")
        dialog.get_by_role("textbox").fill(service.voices.store.keys.add("admin", "admin"))
        dialog.get_by_role("button", name="Apply credentials").click()
        dialog.get_by_role("button", name="Close").click()

        route = page.locator("#operations-Manage-enroll")
        route.locator(".opblock-summary-control").click()
        route.get_by_role("button", name="Try it out").click()
        assert "enroll or admin" in route.inner_text()
        route.get_by_placeholder("name", exact=True).fill("José")
        while route.locator("input[type=file]").count() < 2:
            route.get_by_role("button", name="Add string item").last.click()
        route.locator("input[type=file]").first.set_input_files(examples.enrolment("john")[0])
        with page.expect_response("**/enrollments*") as answer:
            route.get_by_role("button", name="Execute").click()
        assert answer.value.status == 200, answer.value.text()
    (speaker,) = service.voices.speakers()
    assert (speaker.name, speaker.expires) == ("José", None)
