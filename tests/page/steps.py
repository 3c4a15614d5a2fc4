"""What a person does on the page."""

HOSTILE = '<img src=x onerror="document.title=1">/علي?#%'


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
