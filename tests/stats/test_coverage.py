"""A quick version of benchmarks/coverage.py. Its few runs catch gross faults only."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks.coverage import scenarios
from benchmarks.worlds import Clouds, Linear

SCENARIOS = {scenario.name: scenario for scenario in scenarios()}


@pytest.mark.parametrize(
    "name",
    [
        "Ridge, 2,000 rows, one repeat",
        "About 20 positives in 200 rows",
        "30 groups of 20",
        "Steady drift",
        "Heavy tails (t, 3 df), 200 rows",
        "Two, 200 rows",
    ],
)
def test_the_band_holds(name):
    for line in SCENARIOS[name].lines(60):
        assert line.holds, line.cells


def test_the_band_fails_when_the_groups_are_kept_from_the_study():
    class Undeclared(Linear):
        def draw(self, rng, rows):
            return super().draw(rng, rows)._replace(roles={})

    scenario = replace(SCENARIOS["30 groups of 20"], world=Undeclared(5, group=20))
    assert not any(line.holds for line in scenario.lines(30))


def test_the_known_truth_is_the_score_on_many_new_rows():
    world, rng = Clouds(1.5, (0.8, 0.2)), np.random.default_rng(0)
    table, new = world.draw(rng, 100), world.draw(rng, 60_000)
    model = LinearDiscriminantAnalysis().fit(table.X, table.y)
    for name in "accuracy", "balanced_accuracy", "f1", "roc_auc", "average_precision", "neg_log_loss":
        measured = abs(metrics.get_scorer(name)(model, new.X, new.y))
        assert table.truth(model, name.removeprefix("neg_")) == pytest.approx(measured, abs=0.01)
