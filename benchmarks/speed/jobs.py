"""The kinds of job. `call` takes scikit-learn's `model_selection` or foldwise's, and returns the scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

import foldwise as fw


@dataclass
class CrossValidation:
    model: Any
    X: Any
    y: Any
    cv: Any
    scoring: Any = None

    def call(self, door, n_jobs):
        found = door.cross_validate(
            self.model, self.X, self.y, cv=self.cv, scoring=self.scoring, n_jobs=n_jobs, error_score="raise"
        )
        return np.array([found[name] for name in sorted(found) if name.startswith("test_")])

    def study(self, n_jobs):
        return self.ask(fw.Study(self.X, self.y, cv=self.cv, infer=False, n_jobs=n_jobs))

    def ask(self, study):
        return study.run(self.model, metrics=self.scoring if isinstance(self.scoring, list) else None)

    def one_fit(self):
        return clone(self.model).fit(self.X, self.y)


@dataclass(kw_only=True)
class Search(CrossValidation):
    name: str
    values: list

    @property
    def grid(self):
        return {self.name: self.values}

    def call(self, door, n_jobs):
        search = door.GridSearchCV(
            self.model, self.grid, cv=self.cv, refit=False, n_jobs=n_jobs, error_score="raise"
        )
        results = search.fit(self.X, self.y).cv_results_
        return np.array([results[f"split{split}_test_score"] for split in range(self.cv.get_n_splits())])

    def ask(self, study):
        return study.validation_curve(self.model, self.name, self.values)

    def one_fit(self):
        return clone(self.model).set_params(**{self.name: self.values[-1]}).fit(self.X, self.y)


class Nested(Search):
    def call(self, door, n_jobs):
        search = door.GridSearchCV(self.model, self.grid, cv=self.cv, error_score="raise")
        return door.cross_val_score(search, self.X, self.y, cv=self.cv, n_jobs=n_jobs, error_score="raise")

    def ask(self, study):
        return study.run(fw.tune(self.model, self.grid))


@dataclass(kw_only=True)
class Permutations(CrossValidation):
    count: int

    def call(self, door, n_jobs):
        found = door.permutation_test_score(
            self.model, self.X, self.y, cv=self.cv, n_permutations=self.count, n_jobs=n_jobs
        )
        return np.hstack(found)

    def ask(self, study):
        return study.permutation_test(self.model, n=self.count)
