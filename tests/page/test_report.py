"""The HTML report in a real browser: on a phone, in the dark and on paper."""

import io
import re
from base64 import b64decode

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from matplotlib.image import imread

from earmark.evaluation.report import write_report
from earmark.evaluation.summary import ScoredTrials, Sides, SideTable, summarise

PHONE, DESKTOP = 390, 1280
A4_WIDTH, A4_HEIGHT = 680, 1009  # in CSS pixels, within the report's margins
LONG = "exp/voxceleb2_resnet293_large_margin_finetune_asnorm_top300_{}_epoch150.scores"
METHODS = ("alpha", "beta", "gamma", "delta", "epsilon")

# The text that leaves its cell or the page, and the numbers that are broken over two lines.
LOST_TEXT = """() => {
  const lost = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    const range = new Range();
    range.selectNodeContents(text);
    const lines = [...range.getClientRects()];
    const box = text.parentElement.closest("td, th, body").getBoundingClientRect();
    const right = Math.min(box.right, innerWidth) + 1;
    const outside = lines.some((line) => line.left < box.left - 1 || line.right > right);
    if (outside || (/^[\\d.,%]+$/.test(text.data) && lines.length > 1)) lost.push(text.data);
  }
  return lost;
}"""

# The headings that stand in another column than the first row, picture or sentence below them.
PARTED_HEADINGS = """() => [...document.querySelectorAll("h2, h3")].filter((heading) => {
  const next = heading.nextElementSibling, own = heading.getClientRects()[0];
  const below = (next.querySelector("tbody tr") ?? next).getClientRects()[0];
  return below.left >= own.right;
}).map((heading) => heading.textContent)"""


@pytest.fixture(scope="module")
def report_file(tmp_path_factory):
    names = np.array([f"a_speaker_with_a_long_name_and_no_spaces_{number}" for number in range(4)])
    owner = np.arange(40) % 4
    probes = np.array([LONG.format(number) for number in range(40)])
    sides = Sides(
        SideTable(names, names),
        SideTable(probes, names[owner], columns={"microphone": probes[np.arange(40) // 20]}),
        *np.divmod(np.arange(160), 40),
    )
    targets = sides.reference == owner[sides.probe]
    drawn = np.random.default_rng(0).normal(2 * targets - 1, size=(len(METHODS), 160))
    runs = [
        ScoredTrials(LONG.format(name), scores, targets, sides, scores, scores > 1, scores < 0)
        for name, scores in zip(METHODS, drawn, strict=True)
    ]
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(path, runs, [summarise(run) for run in runs], title=LONG)
    return path


@pytest.fixture(scope="module")
def opened(browser, report_file):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(report_file.as_uri())
        yield page


@pytest.fixture
def show(opened):
    def at(width, scheme="light", media="screen"):
        opened.set_viewport_size({"width": width, "height": 800})
        opened.emulate_media(media=media, color_scheme=scheme)
        return opened

    return at


@pytest.mark.parametrize(
    ("width", "media"), [(PHONE, "screen"), (720, "screen"), (A4_WIDTH, "print")]
)
def test_every_figure_is_in_view_and_legible(show, width, media):
    page = show(width, media=media)
    assert page.evaluate(LOST_TEXT) == []
    heads = page.locator(".figures thead th").all_inner_texts()
    assert [re.search("[a-z]+", head)[0] for head in heads] == list(METHODS)
    plots = page.get_by_role("img").all()
    assert len(plots) == 1 + len(METHODS)
    for plot in plots[:2]:
        svg = b64decode(plot.get_attribute("src").split(",")[1]).decode()
        scale = plot.bounding_box()["width"] / float(re.search(r'viewBox="0 0 (\S+)', svg)[1])
        assert scale * min(map(float, re.findall(r"font(?:-size)?: ([\d.]+)px", svg))) >= 10


def test_no_page_break_parts_a_heading_from_its_table(show):
    """Columns break by the same rules as pages, and a script can measure them."""
    page = show(A4_WIDTH, media="print")
    set_style = "(style) => document.querySelector('main').style = style"
    for height in range(A4_HEIGHT - 200, A4_HEIGHT + 1, 40):
        page.evaluate(set_style, f"columns: 1; column-fill: auto; height: {height}px")
        parted = page.evaluate(PARTED_HEADINGS)
        page.evaluate(set_style, "")
        assert parted == []


@pytest.mark.parametrize(
    ("scheme", "media", "dark"),
    [("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)],
)
def test_the_page_and_its_plots_are_dark_only_on_a_dark_screen(show, scheme, media, dark):
    page = show(PHONE, scheme, media)
    for part in page.locator("h1"), page.get_by_role("img").first:
        assert (np.median(imread(io.BytesIO(part.screenshot()))[..., :3]) < 0.2) == dark


@pytest.mark.parametrize(("width", "scheme"), [(PHONE, "dark"), (DESKTOP, "light")])
def test_the_accessibility_check_finds_nothing(show, width, scheme):
    """It also finds any part that scrolls but that a keyboard cannot reach."""
    later_methods = "h2:nth-of-type(5) ~ *"  # they repeat the first method's markup
    results = Axe().run(show(width, scheme), context={"exclude": [later_methods]})
    assert results.violations_count == 0, results.generate_report()
