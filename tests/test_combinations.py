"""Features that were built apart, used together."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client
from scipy import sparse
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

import foldwise as fw
from tests.samples import numbers, panel


def test_groups_with_weights_with_tuning_with_the_store(tmp_path):
    table = panel().assign(w=lambda t: 1 + t["day"] % 3)
    tuned = fw.tune(DecisionTreeRegressor(), {"max_depth": [1, 2]})

    def run(weight="w", **more):
        drop = ["row"] if weight else ["row", "w"]
        return fw.Study(
            table, "y", group="shop", weight=weight, drop=drop, cv=fw.kfold(4, repeats=1), **more
        ).run(tuned)

    plain, first, again, unweighted = (
        run(),
        run(store=tmp_path),
        run(store=tmp_path),
        run(None, store=tmp_path),
    )
    assert plain["rmse"] == first["rmse"] == again["rmse"] != unweighted["rmse"]
    assert set(again.served) == {"store"} and "store" not in unweighted.served


def test_polars_with_time_with_the_report_and_a_saved_result(tmp_path):
    frame = panel().assign(day=lambda t: pd.to_datetime(t["day"], unit="D", utc=True)).drop(columns="row")
    result = fw.Study(pl.from_pandas(frame), "y", time="day", horizon="2d").run(Ridge())
    assert result["r2"].folds == pytest.approx(
        fw.Study(frame, "y", time="day", horizon="2d").run(Ridge())["r2"].folds
    )
    assert "1970-01-" in result.report(tmp_path / "page.html", by="shop").read_text()
    assert str(fw.load(result.save(tmp_path / "saved"))) == str(result)


def test_sparse_input_with_a_comparison_on_dask():
    X, y = numbers(120)
    X = sparse.csr_array(np.where(np.abs(X) > 0.5, X, 0))
    models = {"ridge": fw.tune(Ridge(), {"alpha": [1, 10]}), "mean": DummyRegressor()}
    with Client(
        n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", scheduler_kwargs={"dashboard": False}
    ) as client:
        remote = fw.Study(X, y, cv=fw.kfold(3, repeats=1), executor=client).compare(models)
    assert str(remote) == str(fw.Study(X, y, cv=fw.kfold(3, repeats=1)).compare(models))


def test_sparse_input_with_a_dense_model_is_refused_before_any_fit():
    study = fw.Study(sparse.eye_array(30), np.arange(30.0))
    with pytest.raises(fw.InputError, match="HistGradientBoostingRegressor takes no sparse matrix"):
        study.compare({"first": lambda fold: 1 / 0, "trees": HistGradientBoostingRegressor()})


def test_a_comparison_names_the_model_that_failed():
    with pytest.raises(fw.FitError, match=r'^In "mine": The model failed') as error:
        fw.Study(panel(), "y").compare({"ridge": Ridge(), "mine": lambda fold: 1 / 0})
    assert isinstance(error.value.__cause__, ZeroDivisionError)


def test_a_path_for_predictions_names_the_reader():
    with pytest.raises(fw.InputError, match=r'the path "r\.csv"\. Read it with fw\.read_table first'):
        fw.Study(panel(), "y").score("r.csv")
