"""How often the intervals cover the truth, in seeded simulations through the public API.

python -m benchmarks.coverage [--housing housing.csv] [--share 0.1] [--only WORDS]
"""

import argparse
import sys
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Lasso, Ridge
from sklearn.neighbors import KNeighborsClassifier

import foldwise as fw
from benchmarks.worlds import Clouds, Housing, Linear, Signs


class Band(NamedTuple):
    least: float
    most: float = 1.0
    width: float = np.inf  # as a multiple of the plain row-wise interval's


LARGE, SMALL, DEPENDENT, HARD = Band(0.935, 0.99, 1.15), Band(0.915), Band(0.92), Band(0.89)
NEAR_ONE, UNSTABLE = LARGE._replace(width=1.25), LARGE._replace(width=1.45)
FALSE_VERDICTS, FLATTERY = 0.065, 0.01


class Line(NamedTuple):
    cells: tuple
    holds: bool


def within(measured, runs, least=0.0, most=1.0):
    """Whether a share lies in a band, give or take two Monte Carlo standard errors."""
    low, high = (2 * np.sqrt(edge * (1 - edge) / runs) for edge in (least, most))
    return least - low <= measured <= most + high


@dataclass(frozen=True)
class Coverage:
    name: str
    world: object
    rows: int
    model: object
    metrics: str
    band: Band
    runs: int = 1000
    test: float | None = None
    cv: object = None

    def lines(self, runs):
        outcomes = np.array([self._run(seed) for seed in range(runs)], float)
        for name, outcome in zip(self.metrics.split(), outcomes.swapaxes(0, 1), strict=True):
            spread, plain, ours = outcome[:, :3].mean(axis=0)
            width = np.median(outcome[:, 3]) / np.median(outcome[:, 4])
            least, most, widest = self.band
            band = f"{least * 100:g} to {most * 100:g}, width {widest}" if most < 1 else f"≥ {least * 100:g}"
            rivals = ("", "") if self.test else (f"{spread * 100:.0f}", f"{plain * 100:.0f}")
            cells = self.name, name, f"{runs:,}", *rivals, f"{ours * 100:.1f}"
            holds = within(ours, runs, least, most) and not width > widest
            yield Line((*cells, "" if np.isnan(width) else f"{width:.2f}", band), holds)

    def _run(self, seed):
        X, y, roles, truth_of = self.world.draw(np.random.default_rng(seed), self.rows)
        study = fw.Study(X, y, **roles, cv=self.cv, test=self.test, seed=seed, infer=False, n_jobs=1)
        result = (study.test if self.test else study.run)(self.model, self.metrics.split())
        final = result.model if self.test else clone(self.model).fit(X, y)
        predictions = result.predictions if np.isfinite(self.band.width) else None
        for_each = []
        for name in self.metrics.split():
            score, truth = result[name], truth_of(final, name)
            first = score.folds[: len(result.plan.rounds[0])]
            covered = abs(score.mean - truth) <= score.sd, plain_t(first, truth) >= 0.05
            rowwise = np.nan if predictions is None else rowwise_width(name, predictions)
            for_each.append((*covered, score.low <= truth <= score.high, score.high - score.low, rowwise))
        return for_each


def plain_t(scores, null):
    """The p-value of a t test that takes fold scores for independent."""
    scores = np.asarray(scores)
    if len(scores) < 2 or not scores.std() > 0:
        return 0.0
    return 2 * stats.t.sf(
        abs(scores.mean() - null) * np.sqrt(len(scores)) / scores.std(ddof=1), len(scores) - 1
    )


def rowwise_width(name, predictions):
    """The width of the normal interval that takes the rows of one repeat for independent."""
    first = predictions["repeat"].to_numpy() == 0
    y, predicted = (predictions[column].to_numpy()[first] for column in ("truth", "prediction"))
    if name == "rmse":
        terms = (y - predicted) ** 2 / (2 * np.sqrt(np.mean((y - predicted) ** 2)))
    elif name == "r2":
        errors, spread = (y - predicted) ** 2, (y - y.mean()) ** 2
        terms = (errors - spread * errors.mean() / spread.mean()) / spread.mean()
    elif name == "accuracy":
        terms = y == predicted
    else:
        p = predictions["p_1"].to_numpy()[first]
        terms = np.log(np.where(y == 1, p, 1 - p)) if name == "log_loss" else placements(y, p)
    return 2 * 1.96 * np.std(terms) / np.sqrt(len(y))


def placements(y, p):
    """DeLong's terms for AUC."""
    terms = np.empty(len(y))
    for side in y == 0, y == 1:
        below = np.sort(p[~side]).searchsorted(p[side]) / np.sum(~side)
        terms[side] = (below - below.mean()) / side.mean()
    return terms


class Slice(RegressorMixin, BaseEstimator):
    """Least squares on every `step`th column. By symmetry, each `start` is as good as any other."""

    def __init__(self, start=0, step=2):
        self.start, self.step = start, step

    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(X[:, self.start :: self.step], y - np.mean(y))[0]
        self.intercept_ = np.mean(y)
        return self

    def predict(self, X):
        return X[:, self.start :: self.step] @ self.coef_ + self.intercept_


class SliceClassifier(ClassifierMixin, BaseEstimator):
    __init__ = Slice.__init__

    def fit(self, X, y):
        self.classes_, self.line_ = np.arange(2), Slice(self.start, self.step).fit(X, y)
        return self

    def decision_function(self, X):
        return self.line_.predict(X) - 0.5

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)


@dataclass(frozen=True)
class Verdicts:
    """How often one of several equally good models is called worse than the best."""

    name: str
    world: object
    rows: int
    model: type
    metric: str
    models: int = 2
    runs: int = 1000

    def lines(self, runs):
        plain, ours = np.mean([self._run(seed) for seed in range(runs)], axis=0)
        cells = self.name, self.metric, f"{runs:,}", f"{plain * 100:.0f}", f"{ours * 100:.1f}"
        yield Line((*cells, f"≤ {FALSE_VERDICTS * 100:g}"), within(ours, runs, most=FALSE_VERDICTS))

    def _run(self, seed):
        X, y, roles, _ = self.world.draw(np.random.default_rng(seed), self.rows)
        models = {str(start): self.model(start, self.models) for start in range(self.models)}
        comparison = fw.Study(X, y, **roles, seed=seed, infer=False, n_jobs=1).compare(models, self.metric)
        folds = {name: np.array(comparison[name][self.metric].folds) for name in models}
        best = folds.pop(comparison.best)
        return any(plain_t(best - each, 0) < 0.05 for each in folds.values()), len(comparison.tied) < len(
            folds
        )


@dataclass(frozen=True)
class Selection:
    """The best of many candidates on pure noise, where every model's true accuracy is a half."""

    name: str
    candidates: int = 50
    runs: int = 150

    def lines(self, runs):
        excess = np.array([self._run(seed) for seed in range(runs)]) - 0.5
        (inner, nested), error = excess.mean(axis=0), excess[:, 1].std(ddof=1) / np.sqrt(runs)
        cells = self.name, f"{runs:,}", f"{inner:+.3f}", f"{nested:+.3f} ± {error:.3f}", f"within {FLATTERY}"
        yield Line(cells, abs(nested) <= FLATTERY + 2 * error)

    def _run(self, seed):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(100, self.candidates)), rng.permutation(100) % 2
        study = fw.Study(X, y, cv=fw.kfold(repeats=1), seed=seed, infer=False, n_jobs=1)
        tuned = fw.tune(SliceClassifier(step=self.candidates), {"start": list(range(self.candidates))})
        result = study.run(tuned, "accuracy")
        return result["accuracy"].value + result.tuning.flattery, result["accuracy"].value


HEADINGS = {
    Coverage: ("Scenario", "Metric", "Runs", "mean ± sd", "Plain t", "foldwise", "Width", "Band"),
    Verdicts: ("Equally good models", "Metric", "Runs", "Plain t", "foldwise", "Band"),
    Selection: ("Accuracy above the truth", "Runs", "Best inner score", "Nested score", "Band"),
}


def scenarios(housing=None):
    ridge, lda, heavy = Ridge(), LinearDiscriminantAnalysis(), Linear(tails=3)
    boosting = HistGradientBoostingRegressor(max_iter=10, learning_rate=0.4, max_leaf_nodes=6, max_bins=16)
    both, usual, ranked = "rmse r2", "roc_auc log_loss accuracy", "roc_auc average_precision f1"
    many = "accuracy balanced_accuracy log_loss"
    yield Coverage("Ridge, 2,000 rows, one repeat", Linear(20), 2000, ridge, both, LARGE)
    yield Coverage("LDA, 1,000 rows", Clouds(1.5), 1000, lda, usual, LARGE)
    yield Coverage("Accuracy .98, 2,000 rows", Clouds(4.1), 2000, lda, "accuracy", NEAR_ONE)
    yield Coverage("Boosting, 2,000 rows", Linear(3), 2000, boosting, "rmse", UNSTABLE, runs=300)
    yield Coverage("Ridge, 30 rows", Linear(3), 30, ridge, both, SMALL)
    yield Coverage("Ridge, 100 rows", Linear(20), 100, ridge, both, SMALL)
    yield Coverage("Lasso, 100 rows, 50 columns", Linear(50, 5), 100, Lasso(0.1), "rmse", SMALL)
    yield Coverage(
        "1 nearest neighbour, 150 rows", Clouds(1.5), 150, KNeighborsClassifier(1), "accuracy", SMALL, 400
    )
    yield Coverage("Accuracy .98, 100 rows", Clouds(4.1), 100, lda, "accuracy", SMALL)
    yield Coverage("About 20 positives in 200 rows", Clouds(2.5, (0.9, 0.1)), 200, lda, ranked, SMALL)
    yield Coverage("Four classes, 200 rows", Clouds(2, (0.4, 0.3, 0.2, 0.1)), 200, lda, many, SMALL)
    yield Coverage("Leave-one-out, 100 rows", Linear(20), 100, ridge, "rmse", SMALL, cv=fw.leave_one_out())
    yield Coverage("Test set of 100 rows", Linear(), 500, ridge, both, SMALL, test=0.2)
    yield Coverage("30 groups of 20", Linear(5, group=20), 600, ridge, both, DEPENDENT)
    yield Coverage("30 groups of 20, two classes", Signs(5, group=20), 600, lda, usual, DEPENDENT)
    yield Coverage("Stationary series", Linear(5, memory=0.8), 600, ridge, "rmse", DEPENDENT)
    yield Coverage("Purged series", Linear(5, memory=0.8), 600, ridge, "rmse", DEPENDENT, cv=fw.purged())
    yield Coverage("Test set of a series", Linear(5, memory=0.8), 1000, ridge, "rmse", DEPENDENT, test=0.2)
    yield Coverage("Steady drift", Linear(5, drift=1.5), 600, ridge, "rmse", HARD)
    yield Coverage("Random drift", Linear(5, wander=0.7), 600, ridge, "rmse", HARD)
    yield Coverage("Heavy tails (t, 3 df), 200 rows", heavy, 200, ridge, both, HARD)
    yield Coverage("10 groups of 20", Linear(5, group=20), 200, ridge, "rmse", HARD)
    if housing:
        yield Coverage("Housing, 150 rows", Housing(housing), 150, ridge, "rmse", SMALL)
        yield Coverage("Housing, 1,500 rows", Housing(housing), 1500, ridge, "rmse", LARGE)
    yield Verdicts("Two, 200 rows", Linear(), 200, Slice, "rmse")
    yield Verdicts("Two, 2,000 rows, one repeat", Signs(), 2000, SliceClassifier, "accuracy")
    yield Verdicts("Two, 30 groups of 20", Signs(group=20), 600, SliceClassifier, "roc_auc", runs=400)
    yield Verdicts("Five, 200 rows", Linear(), 200, Slice, "rmse", models=5, runs=400)
    yield Selection("Best of 50 candidates on noise")


def show(cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--housing", help="the California housing table as CSV, to draw real rows from")
    parser.add_argument("--share", type=float, default=1, help="of each scenario's runs to make")
    parser.add_argument("--only", default="", help="words in the names of the scenarios to run")
    options, held = parser.parse_args(), True
    for kind, alike in groupby((s for s in scenarios(options.housing) if options.only in s.name), type):
        print()
        show((*HEADINGS[kind], "Holds"))
        show(["---"] * (len(HEADINGS[kind]) + 1))
        for scenario in alike:
            for cells, holds in scenario.lines(max(2, round(scenario.runs * options.share))):
                show((*cells, "yes" if holds else "NO"))
                held &= holds
    return 0 if held else 1


if __name__ == "__main__":
    sys.exit(main())
