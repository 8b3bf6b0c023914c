import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
SAYS = {
    "churn": ["is ahead of", "Tuning over 2 candidates"],
    "daily_panel": ["later rows", "north"],
    "own_function": ["polynomial is ahead of line"],
    "resume": ["'store'"],
    "three_leaks": ["[group]", "[target-leak]", "oversampl"],
    "wide_table": ["p = 0.02"],
}


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_example(script, tmp_path):
    done = subprocess.run(
        [sys.executable, "-W", "error::UserWarning", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert [words for words in SAYS[script.stem] if words not in done.stdout] == [], done.stdout
