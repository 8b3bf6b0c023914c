"""The few steps that scikit-learn does not have. The functions learn nothing from the rows."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, TransformerMixin, clone
from sklearn.dummy import DummyClassifier

from foldwise.data import Array
from foldwise.data.dates import DateOrder, parse_dates
from foldwise.models.kinds import Kind, as_frame


def tidy(X: Any, kinds: dict[int, Kind], orders: dict[int, DateOrder | None]) -> pd.DataFrame:
    """The columns at these positions of any table, in the types that scikit-learn's steps take."""
    frame = as_frame(X)
    return pd.DataFrame(
        {str(at): _tidy(frame.iloc[:, at].reset_index(drop=True), kinds[at], orders.get(at)) for at in kinds}
    )


def _tidy(values: pd.Series, kind: Kind, order: DateOrder | None) -> pd.Series:
    if kind == "date":
        dates = parse_dates(values, order)
        return pd.Series(pd.NaT, values.index) if dates is None else dates
    if kind == "number":
        numbers = (values.dt.total_seconds() if values.dtype.kind == "m" else values).to_numpy(
            float, na_value=np.nan
        )
        return pd.Series(np.where(np.isinf(numbers), np.nan, numbers))
    # As objects first, or a categorical's 1 would be "1.0" wherever the rows in hand have a gap.
    return values.astype(object).astype("string").fillna("").astype(object)


def calendar(dates: pd.DataFrame, parts: tuple[str, ...]) -> Array:
    """These parts of each date. "elapsed" is the days since 1970."""
    indexes = [pd.DatetimeIndex(values).tz_localize(None) for _, values in dates.items()]
    return np.column_stack([_part(index, part) for index in indexes for part in parts])


def _part(dates: pd.DatetimeIndex, part: str) -> Array:
    if part == "trend":  # databases write "never" as the year 1 or 9999, which would swamp a straight line
        return np.where(dates.year.isin([1, 9999]), np.nan, _part(dates, "elapsed"))
    if part == "elapsed":
        return np.asarray((dates.to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D"))
    return np.asarray(getattr(dates, part), float)


def dense(matrix: Any) -> Any:
    return matrix.toarray()


class ZeroEmpty(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Zeros in each column that is empty in the training rows, on which HistGradientBoosting fails."""

    def fit(self, X: Any, y: Any = None) -> "ZeroEmpty":
        self.empty_ = np.isnan(np.asarray(X, float)).all(axis=0)
        return self

    def transform(self, X: Any) -> Array:
        values = np.asarray(X, float)
        return np.where(self.empty_, 0.0, values) if self.empty_.any() else values


class PerLabel(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier for each label. None of scikit-learn's takes both weights and a constant label."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: Array | None = None) -> "PerLabel":
        self.estimators_ = [
            clone(self.estimator if label.any() and not label.all() else DummyClassifier()).fit(
                X, label, sample_weight=sample_weight
            )
            for label in np.asarray(y.toarray() if hasattr(y, "toarray") else y, int).T
        ]
        self.classes_ = [estimator.classes_ for estimator in self.estimators_]
        return self

    def predict(self, X: Any) -> Array:
        return np.column_stack([estimator.predict(X) for estimator in self.estimators_])

    def predict_proba(self, X: Any) -> list[Array]:
        return [estimator.predict_proba(X) for estimator in self.estimators_]
