import json
import os
import subprocess
import sys
from pathlib import Path

import sklearn.model_selection

ROOT = Path(__file__).parents[2]
THEIR_TESTS = Path(sklearn.model_selection.__file__).parent / "tests"


def test_scikit_learns_own_tests_pass_with_our_names_swapped_in(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\n")
    paths = [str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]
    tally = tmp_path / "tally.json"
    options = ["-q", "-c", "pytest.ini", "-p", "no:cacheprovider", "-p", "tests.model_selection.swap"]
    files = [THEIR_TESTS / "test_validation.py", THEIR_TESTS / "test_search.py"]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *options, "--disable-warnings", *files],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(paths), "FOLDWISE_TALLY": str(tally)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-20_000:] + run.stderr[-5_000:]
    counts = json.loads(tally.read_text())
    assert counts["passed"] >= 250
    assert counts["on the engine"] >= 170
