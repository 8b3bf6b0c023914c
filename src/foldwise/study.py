"""The front door: say once what is true of the rows, and every split obeys it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from typing import Any, Literal

from foldwise import threads
from foldwise.audit import Inferred, audit, check_scores, infer_plan
from foldwise.data import Array, Data
from foldwise.data.declare import declare
from foldwise.data.target import with_positive
from foldwise.engine import Engine
from foldwise.errors import InputError
from foldwise.procedures import curves, permutation
from foldwise.procedures.contest import enter_all
from foldwise.procedures.entry import Entry, enter
from foldwise.procedures.explain import explain
from foldwise.procedures.looks import Looks
from foldwise.procedures.outside.scoring import score_outside
from foldwise.procedures.runner import Runner
from foldwise.procedures.tuning.grid import tune
from foldwise.procedures.validation import validate
from foldwise.report import phrases, terminal
from foldwise.results import Comparison, Curve, Explanation, PermutationTest, Result
from foldwise.results.audit import Audit
from foldwise.splits import final_plan, make_plan, opened, with_plan_roles
from foldwise.stats import Interval, check_interval
from foldwise.text import plain


class Study:
    """A table, what is true of its rows, and the one plan of splits that follows from that.

    `target`, `group`, `time` and `weight` each name columns or hold a value for each row. `test` is the
    share of the rows that is set aside before anything else. `cv` is a number of folds, a splitter, a
    `Plan` or a fold file. `store` is a folder that keeps finished work, so that the same call resumes.
    `executor` is a Dask client.

    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> study = Study(*load_diabetes(return_X_y=True))
    >>> round(study.run(LinearRegression())["r2"].value, 1)
    0.5
    """

    def __init__(
        self,
        data: Any,
        target: Any,
        *,
        group: Any = None,
        time: Any = None,
        horizon: Any = None,
        weight: Any = None,
        drop: Any = None,
        cv: Any = None,
        test: float | str | None = None,
        task: Literal["classification", "regression"] | None = None,
        positive: Any = None,
        infer: bool = True,
        seed: int = 0,
        interval: Interval = "default",
        store: str | PathLike[str] | None = None,
        n_jobs: int | None = None,
        executor: Any = None,
    ) -> None:
        check_interval(interval)
        self._interval, self._runner = interval, Runner(_cores(n_jobs), store, executor)
        self._looks = Looks(self._runner.store)
        rows = declare(
            data,
            target,
            group=group,
            time=time,
            horizon=horizon,
            weight=weight,
            drop=drop,
            task=task,
            seed=seed,
        )
        rows, cv = opened(rows, cv)
        rows, self.plan, self._inferred = (
            infer_plan(rows, cv, test) if infer else _as_declared(rows, cv, test)
        )
        self.data = with_positive(rows, positive, self.plan.test_rows)
        self.findings = self._inferred  # about the data; every result carries them

    @property
    def test_rows(self) -> Array:
        """The positions of the rows set aside."""
        return self.plan.test_rows.copy()

    def run(self, model: Any, metrics: Any = None, *, name: str | None = None) -> Result:
        """Cross-validate an estimator, a `fw.tune(...)` (nested), or a plain function of one fold."""
        return self._runner.result(enter(model, self.data, self.plan, metrics, name), self._validate)

    def compare(self, models: Mapping[str, Any], metrics: Any = None) -> Comparison:
        """Cross-validate several models on the same folds, and say whether they really differ."""
        entries = enter_all(models, self.data, self.plan, metrics)
        return Comparison.of(self._runner.results(entries, self._validate))

    def test(self, model: Any, metrics: Any = None, *, name: str | None = None) -> Result:
        """Fit on all other rows and score on the test set. The result holds the fitted `.model`."""
        entry = enter(model, self.data, final_plan(self.data, self.plan), metrics, name)
        return self._runner.result(entry, self._look)

    def score(self, predictions: Any, metrics: Any = None, *, name: str = "predictions") -> Result:
        """Score out-of-fold predictions made elsewhere, laid out like `result.predictions`."""
        return self._judged(score_outside(name, predictions, self.data, self.plan, metrics, self._interval))

    def learning_curve(self, model: Any, sizes: Sequence[float] = curves.SHARES, metric: Any = None) -> Curve:
        """The score when only these shares of each training fold are used."""
        entry = enter(model, self.data, self.plan, metric)
        with self._runner.working(entry) as engine:
            return curves.learning_curve(engine, entry, sizes)

    def validation_curve(self, model: Any, name: str, values: Sequence[Any], metric: Any = None) -> Curve:
        """The training and validation scores at each value of one parameter."""
        entry = enter(tune(model, {name: values}), self.data, self.plan, metric)
        with self._runner.working(entry) as engine:
            return curves.validation_curve(engine, entry, name)

    def permutation_test(self, model: Any, n: int = 999, metric: Any = None) -> PermutationTest:
        """Whether the model beats what it scores on `n` shuffles of the target."""
        entry = enter(model, self.data, self.plan, metric)
        with self._runner.working(entry) as engine:
            return permutation.permutation_test(engine, entry, n)

    def audit(self, *, quick: bool = False) -> Audit:
        """Look for leaks, and price each with a quick model. Later results carry what it finds.

        `quick` works on a smaller sample.
        """
        found = audit(self._runner.engine, self.data, self.plan, self._inferred, quick=quick)
        self.findings = tuple(found)
        return found

    def explain(self, model: Any) -> Explanation:
        """Without fitting: how many fits a run takes, and which shortcut stands in for them, or why none."""
        return explain(self._runner.engine, enter(model, self.data, self.plan, None))

    def __repr__(self) -> str:
        setting = terminal.paragraph([*phrases.setting(self.data, self.plan), *self.plan.notes])
        return terminal.join(setting, terminal.findings(self.findings))

    def _validate(self, engine: Engine, entry: Entry) -> Result:
        return self._judged(validate(engine, entry, self._interval))

    def _judged(self, result: Result) -> Result:
        return replace(result, findings=(*self.findings, *check_scores(result)))

    def _look(self, engine: Engine, entry: Entry) -> Result:
        # One small split is too noisy to judge a model by, so it carries the data's findings alone.
        result = validate(engine, entry, self._interval, keep_model=True)
        return self._looks.count(replace(result, findings=self.findings))


def _as_declared(data: Data, cv: Any, test: Any) -> Inferred:
    data = with_plan_roles(data, cv)
    return Inferred(data, make_plan(data, cv, test), ())


def _cores(n_jobs: int | None) -> int:
    """As in joblib, -1 is all cores and -2 all but one."""
    if n_jobs is None:
        return threads.cores()
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"Cannot work on {plain(repr(n_jobs))} cores. Use 1 or more, or -1 for all.")
    return n_jobs if n_jobs > 0 else max(1, threads.cores() + 1 + n_jobs)
