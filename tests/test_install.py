"""The package installs, from a wheel and from git, and runs away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_once_installed(source, tmp_path):
    def run(*command):
        env = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run(
            command, cwd=tmp_path, env=env, check=True, capture_output=True, text=True
        ).stdout

    pip = sys.executable, "-m", "pip"
    offline = "--no-deps", "--no-build-isolation", "--no-index"
    if source == "wheel":
        run(*pip, "wheel", *offline, ROOT)
    elif not (ROOT / ".git").exists():
        pytest.skip("this copy is no git checkout")
    package = next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}")
    run(*pip, "install", *offline, "--target", "site", package)
    assert (tmp_path / "site/foldwise/py.typed").exists()
    assert str(tmp_path) in run(sys.executable, "-c", "import foldwise; print(foldwise.__file__)")
    assert "the honest score is" in run(tmp_path / "site/bin/foldwise", "demo")
