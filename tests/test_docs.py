"""Every example in the docs runs: a page's Python and shell blocks in order, in an empty folder."""

import doctest
import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A fence with a title, such as ```sh title="set-up", holds something that cannot run here.
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {"__name__": "__main__"}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            subprocess.run(["sh", "-ec", code], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_docstring_examples():
    sources = [path for path in (ROOT / "src").rglob("*.py") if ">>> " in path.read_text()]
    modules = [".".join(path.relative_to(ROOT / "src").with_suffix("").parts) for path in sources]
    outcomes = [doctest.testmod(import_module(name.removesuffix(".__init__"))) for name in modules]
    assert outcomes and not any(outcome.failed for outcome in outcomes)
