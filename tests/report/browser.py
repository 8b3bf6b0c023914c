"""Chromium, and the README's picture of a report: `python -m tests.report.browser docs/report.png`."""

import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from tests.report.cases import Study, customers

QUIET = "gpu", "quic", "background-networking", "component-update", "sync"

# What a reader would stumble on, as the browser lays the page out.
FAULTS = """() => {
    const faults = [], root = document.documentElement;
    if (root.scrollWidth > root.clientWidth) faults.push(`the page is ${root.scrollWidth}px wide`);
    for (const svg of document.querySelectorAll("svg")) {
        const frame = svg.getBoundingClientRect(), title = svg.getAttribute("aria-label");
        const zoom = frame.width / svg.viewBox.baseVal.width;
        const texts = [...svg.querySelectorAll("text")].filter(text => text.textContent.trim());
        const boxes = texts.map(text => text.getBoundingClientRect());
        texts.forEach((text, i) => {
            const a = boxes[i], name = `${title}: "${text.textContent}"`;
            const size = parseFloat(getComputedStyle(text).fontSize) * zoom;
            if (size < 9.4) faults.push(`${name} is ${size}px`);
            if (a.left < frame.left - 3 || a.right > frame.right + 3 || a.top < frame.top - 3
                || a.bottom > frame.bottom + 3) faults.push(`${name} sticks out`);
            boxes.slice(0, i).forEach((b, j) => {
                const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
                const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
                if (across > 0 && down > 0 && (down > 4 && across > 4 || down > size))
                    faults.push(`${name} covers "${texts[j].textContent}"`);
            });
        });
    }
    return faults;
}"""

# The paper's colour, and then that of every piece of text.
COLOURS = """() => [
    getComputedStyle(document.body).backgroundColor,
    ...new Set([...document.querySelectorAll("text, h1, p, li, td, th, dt, figcaption")].map(
        each => getComputedStyle(each)[each.tagName == "text" ? "fill" : "color"]))
].map(colour => colour.match(/[0-9]+/g).map(Number))"""


@contextmanager
def chromium():
    with sync_playwright() as driver:
        flags = ["--no-first-run", *(f"--disable-{each}" for each in QUIET)]
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


def screenshot(path):
    study = Study(customers(3000), "churn", group="customer", drop="region")
    models = LogisticRegression(), HistGradientBoostingClassifier(), KNeighborsClassifier()
    comparison = study.compare(dict(zip(["linear", "trees", "neighbours"], models, strict=True)))
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        page = browser.new_page(viewport={"width": 920, "height": 600}, device_scale_factor=1.5)
        page.goto(comparison.report(Path(folder, "report.html")).as_uri())
        bottom = page.locator("figure").nth(2).bounding_box()["y"]
        page.screenshot(
            path=path, full_page=True, clip={"x": 0, "y": 16, "width": 920, "height": bottom - 20}
        )
    Image.open(path).convert("RGB").quantize(256).save(path, optimize=True)


if __name__ == "__main__":
    screenshot(sys.argv[1])
