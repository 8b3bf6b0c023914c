"""Reports as a real browser shows them."""

import os
import shutil

import numpy as np
import pytest

from tests.report.cases import CASES

pytestmark = pytest.mark.skipif(
    not shutil.which("chromium") and os.environ.get("CI") != "true", reason="no chromium is on PATH"
)


@pytest.fixture(scope="module")
def browser():
    from tests.report import browser

    with browser.chromium() as running:
        yield running.new_context()


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        yield page


def faults(page, width):
    from tests.report.browser import FAULTS

    page.set_viewport_size({"width": width, "height": 800})
    return page.evaluate(FAULTS)


def luminances(page):
    from tests.report.browser import COLOURS

    channels = np.array(page.evaluate(COLOURS)) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("name", CASES)
def test_a_report_opens_cleanly_at_any_width(name, written, page):
    said, asked = [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: said.append(str(message)))
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address := written(name).as_uri())
    assert [faults(page, width) for width in (360, 720, 1200)] == [[], [], []]
    assert (said, asked) == ([], [address])


@pytest.mark.parametrize(
    ("media", "scheme", "dark"),
    [("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)],
)
def test_all_text_stands_out_from_the_paper(media, scheme, dark, written, page):
    page.emulate_media(media=media, color_scheme=scheme)
    page.goto(written("odd_labels").as_uri())
    paper, *inks = luminances(page) + 0.05
    assert (paper < 0.5) == dark
    assert min(max(ink / paper, paper / ink) for ink in inks) >= 4.5


def test_a_report_fits_a_printed_page(written, page):
    page.emulate_media(media="print")
    page.goto(written("comparison").as_uri())
    assert faults(page, 672) == []  # A4, less the margins


def test_the_search_for_faults_finds_them(page):
    texts = '<text y="9" font-size="20">one</text><text y="9" font-size="20">two</text>'
    small = '<text x="80" y="40" font-size="2">small</text>'
    page.set_content(f'<svg aria-label="a" width="400" viewBox="0 0 100 50">{texts}{small}</svg>')
    found = " ".join(faults(page, 360))
    assert all(
        fault in found for fault in ("px wide", '"one" sticks out', '"two" covers "one"', '"small" is 8px')
    )
