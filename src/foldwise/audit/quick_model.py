"""What a leak is worth: a quick model's score with it and without it, on a sample of the training rows."""

import warnings
from dataclasses import dataclass, field, replace
from math import isfinite, nan
from typing import Any

import numpy as np
import pandas as pd

from foldwise.audit.suspect import Suspect
from foldwise.audit.table import statistics
from foldwise.audit.table.view import TableView
from foldwise.data import Array, Data, Groups, Timeline, take
from foldwise.data.groups import link
from foldwise.data.target import with_positive
from foldwise.engine import Engine
from foldwise.errors import FoldwiseError
from foldwise.models import builtin
from foldwise.procedures.entry import enter
from foldwise.splits import kfold, make_plan

_MOST_COLUMNS = 300  # of a wide table: the most varied


@dataclass(frozen=True)
class Effort:
    rows: int
    folds: int
    settings: dict[str, float]  # of the built-in trees
    reads_prose: bool = True  # beside numbers; finding its topics takes longer than the trees do


_COARSE = {"max_bins": 63, "max_categories": 63}
FULL = Effort(25_000, 5, {"max_iter": 60, "learning_rate": 0.15, "l2_regularization": 1})
QUICK = Effort(5_000, 3, {"max_iter": 15, "learning_rate": 0.4, "l2_regularization": 1, **_COARSE}, False)


@dataclass(frozen=True)
class _Trial:
    group: Groups | None
    time: Timeline | None
    drop: frozenset[int]
    forced: frozenset[int] = frozenset()  # identifiers, which the built-in models would leave out


@dataclass(eq=False)
class QuickModel:
    """Each leak is scored with the study's split and with the `leaking` columns out, lest they mask it."""

    engine: Engine
    view: TableView
    study: Data  # with the roles that its split obeys
    leaking: frozenset[int]
    effort: Effort
    _scores: dict[tuple[_Trial, bytes], float] = field(default_factory=dict)

    @property
    def metric(self) -> str:
        truth = self.study.truth
        assert truth is not None
        if truth.task == "regression":
            return "r2"
        return "accuracy" if truth.classes is not None and len(truth.classes) > 2 else "roc_auc"

    def scores(self, suspect: Suspect, obeyed: bool) -> tuple[float, float] | None:
        """The scores with the leak and without it, where both can be had."""
        leaky = honest = _Trial(self.study.group, self.study.time, self.leaking | {*suspect.unseen})
        if suspect.code == "identifier":
            leaky = replace(leaky, forced=frozenset(suspect.drop))
            honest = replace(honest, drop=honest.drop | leaky.forced)
        elif suspect.drop:
            ids = frozenset(suspect.drop).intersection(self.view.row_ids)
            leaky = replace(leaky, drop=leaky.drop - {*suspect.drop}, forced=ids)
        elif obeyed:
            leaky = replace(leaky, group=None, time=None)
        elif suspect.time:
            honest = replace(honest, time=suspect.time)
        elif suspect.group:
            # With a name, the column would be left out, and its worth as a feature would pass for a leak.
            honest = replace(honest, group=_joined(replace(suspect.group, names=()), honest.group))
        rows = self._sample(honest, suspect.rows)
        real = rows if suspect.made_up is None else np.setdiff1d(rows, suspect.made_up)
        scores = self._score(leaky, rows), self._score(honest, real)
        return scores if all(map(isfinite, scores)) else None

    def _sample(self, trial: _Trial, rows: Array | None) -> Array:
        """Rows that keep the structure which is at stake, and enough of a rare class."""
        rows, size = self.view.rows if rows is None else rows, self.effort.rows
        if trial.group:
            return statistics.by_level(trial.group.codes, rows, size, 100, self.view.rng())
        if trial.time and len(rows) > 4 * size:
            ticks = trial.time.ticks[rows]
            moments = np.unique(ticks[:: 1 + len(rows) // size])
            rows = rows[ticks >= moments[-min(len(moments), max(100, len(moments) * 4 * size // len(rows)))]]
        drawn, truth = self.view.draw(size, rows), self.study.truth
        if truth is None or truth.classes is None or len(truth.classes) != 2:
            return drawn
        rare = rows[truth.values[rows] == np.bincount(truth.values[rows], minlength=2).argmin()]
        return np.union1d(drawn, self.view.draw(size // 50, rare))

    def _score(self, trial: _Trial, rows: Array) -> float:
        key = trial, rows.tobytes()
        if key not in self._scores:
            try:
                with warnings.catch_warnings(action="ignore"):  # they would be about no model of the user's
                    self._scores[key] = self._validate(self._data(trial, rows))
            except FoldwiseError:  # too few rows or groups to split, or cells that no model takes
                self._scores[key] = nan
        return self._scores[key]

    def _data(self, trial: _Trial, rows: Array) -> Data:
        data = replace(self.study, group=trial.group, time=trial.time)
        return with_positive(data.take_roles(rows, self._features(trial, rows)), None, rows[:0])

    def _features(self, trial: _Trial, rows: Array) -> Any:
        view = self.view
        if view.sparse:
            return take(self.study.X, rows)
        kept = sorted({*view.varying[:_MOST_COLUMNS].tolist(), *view.row_ids[:_MOST_COLUMNS]} | self.leaking)
        kept = [at for at in kept if at < view.width and at not in trial.drop | trial.forced]
        as_categories = not self.effort.reads_prose and (view.kinds[kept] == "number").sum() > 2
        columns: dict[int, Any] = {}
        for at in kept:
            if as_categories and view.kinds[at] == "text":
                columns[at] = [f"c{code:g}" for code in view.numbers(rows, [at])[:, 0].tolist()]
            else:
                columns[at] = view.column(at).take(rows).reset_index(drop=True)
        # With a fraction, the built-in model does not take it for an identifier.
        columns |= {at: view.numbers(rows, [at])[:, 0] + 0.5 for at in trial.forced}
        named = dict(zip(view.labels(columns), columns.values(), strict=True))
        return pd.DataFrame(named or {"nothing": np.zeros(len(rows))})

    def _validate(self, data: Data) -> float:
        effort = self.effort
        plan = make_plan(data, effort.folds if data.time else kfold(effort.folds, repeats=1))
        model = builtin("trees", data)
        paths = {path: path.split("__")[-1] for path in model.get_params()}
        ours = {path: effort.settings[key] for path, key in paths.items() if key in effort.settings}
        entry = enter(model.set_params(**ours), data, plan, self.metric)
        request = replace(entry.request(), outputs=entry.primary_outputs, training="none")
        return float(entry.primary.value(entry.tally(request, self.engine.run(request)), plan)[0])


def _joined(found: Groups, obeyed: Groups | None) -> Groups:
    """Both kinds of group at once, unless that chains most rows together."""
    if obeyed is None:
        return found
    codes = link([found.codes, obeyed.codes])
    if np.bincount(codes).max() > len(codes) / 3:
        return found
    return replace(found, codes=codes, names=obeyed.names)
