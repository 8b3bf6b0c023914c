"""The steps before the model, and the containers that hold the features."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import clone, config_context
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    RobustScaler,
    StandardScaler,
)

from foldwise.models import builtin
from foldwise.shortcuts.moments.table import columns
from tests.shortcuts.moments.cases import MODELS, mixed_table, numbers, one_out, plans, target
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request

NUMBERS, TEXTS = ["a", "b", "c", "count"], ["town", "kind"]


def mixed(model, *, imputer=None, encoder=None, after=(), **options):
    numeric = make_pipeline(imputer or SimpleImputer(), StandardScaler())
    branches = (numeric, NUMBERS), (encoder or OneHotEncoder(handle_unknown="ignore"), TEXTS)
    return make_pipeline(make_column_transformer(*branches, **options), *after, model)


def on_table(model, table=None, **options):
    table = mixed_table() if table is None else table
    y = target(model, np.column_stack([table[NUMBERS], table["town"] == "t1"]))
    return make_request(model, table, y, **{"cv": 2, "training": "none", **options})


@pytest.mark.parametrize(
    "steps",
    [
        [StandardScaler(with_mean=False)],
        [StandardScaler(with_std=False)],
        [MinMaxScaler((-1, 3))],
        [MaxAbsScaler()],
        [RobustScaler(quantile_range=(10, 80))],
        [RobustScaler(with_centering=False), "passthrough", StandardScaler(with_std=False), MaxAbsScaler()],
        [SimpleImputer(add_indicator=True), StandardScaler()],
        [SimpleImputer(strategy="median"), MaxAbsScaler()],
        [SimpleImputer(strategy="constant", fill_value=-30, add_indicator=True), MinMaxScaler()],
    ],
    ids=str,
)
@pytest.mark.parametrize("cv", [3, plans(90)["repeated and overlapping"]], ids=["folds", "draws"])
def test_imputers_and_scalers(steps, cv):
    X = numbers()
    if isinstance(steps[0], SimpleImputer):
        X[::7, 1] = X[5, 3] = np.nan
    model = make_pipeline(*steps, Ridge(9, fit_intercept=cv == 3))
    assert_exact(make_request(model, X, target(model, X), cv=cv), "moments")


def test_medians_under_leave_one_out():
    X = numbers(50, 2).round()
    X[::7, 1] = np.nan
    model = make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler(), Ridge())
    assert_exact(make_request(model, X, target(model, X), cv=one_out(50), training="none"), "moments")


@pytest.mark.parametrize("name", MODELS)
def test_a_column_transformer_before_every_model(name):
    encoder = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    model = mixed(MODELS[name], encoder=encoder, imputer=SimpleImputer(strategy="median"))
    assert_exact(on_table(model), "moments")


@pytest.mark.parametrize(
    "encoder",
    [
        OneHotEncoder(drop="first"),
        OneHotEncoder(drop="if_binary"),
        make_pipeline(OneHotEncoder(sparse_output=False), StandardScaler()),
        make_pipeline(SimpleImputer(strategy="constant"), OneHotEncoder(drop="first")),
        make_pipeline(SimpleImputer(strategy="constant", fill_value="t2"), OneHotEncoder()),
    ],
    ids=str,
)
def test_encoders(encoder):
    assert_exact(on_table(mixed(MODELS["lasso"], encoder=encoder, after=[MaxAbsScaler()])), "moments")


@pytest.mark.parametrize("weight", [None, np.arange(600) % 3], ids=["plain", "weighted"])
def test_many_levels_some_of_them_unseen(weight):
    table = mixed_table(600, levels=150)
    assert_exact(on_table(mixed(Ridge(), sparse_threshold=0), table, weight=weight), "moments")


@pytest.mark.parametrize("threshold", [0.7, 6 / 11])
def test_ridge_takes_the_steps_of_the_sparse_solver(threshold):
    """The density is 6 / 11, which is sparse only below a higher threshold."""
    fast = assert_exact(on_table(mixed(Ridge(tol=1e-2), sparse_threshold=threshold)), "moments")
    direct = assert_exact(on_table(mixed(Ridge(tol=1e-2), sparse_threshold=0)), "moments")
    assert np.allclose(fast.values["predict"], direct.values["predict"]) == (threshold < 0.7)


@pytest.mark.parametrize("name", ["least squares", "pls", "lda", "bayes"])
def test_sparse_features_are_otherwise_refitted(name):
    found = assert_like_refit(on_table(mixed(MODELS[name], sparse_threshold=1)))
    assert not found.served["moments"]
    assert any("one-hot output is sparse" in reason for reason in found.declined)  # before any pass


@pytest.mark.parametrize("name", ["ridge", "least squares"])
def test_an_unknown_level_fails_only_its_own_fold(name):
    table = mixed_table()
    table.loc[7, "town"] = "once"
    fast = assert_like_refit(on_table(mixed(MODELS[name], encoder=OneHotEncoder()), table, cv=3))
    assert (len(fast.failures), fast.served["moments"]) == (1, 2)


@pytest.mark.parametrize(
    "selected", [slice(1, 3), [-3, 1], make_column_selector("^[bc]$"), np.arange(6) == 1]
)
def test_ways_to_select_columns(selected):
    steps = make_column_transformer(
        ("drop", TEXTS), (SimpleImputer(), selected), (StandardScaler(), []), remainder=SimpleImputer()
    )
    assert_exact(on_table(make_pipeline(steps, MODELS["elastic net"])), "moments")


def test_a_column_transformer_that_cannot_run_fails_as_it_would():
    model = mixed(Ridge()).set_output(transform="pandas")
    assert len(assert_like_refit(on_table(model)).failures) == 2


CONTAINERS = {
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "integers": lambda X: X.astype(np.int16),
    "pandas": lambda X: pd.DataFrame(X).astype({0: int, 1: "Float64", 2: bool}),
    "one block": pd.DataFrame,
    "polars": pl.DataFrame,
    "arrow": lambda X: pa.table({str(at): column for at, column in enumerate(X.T)}),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("large", [False, True])
def test_containers_are_read_and_never_changed(container, large, monkeypatch):
    if large:
        monkeypatch.setattr(columns, "_SMALL", 0)
    X = CONTAINERS[container](numbers())
    model = make_pipeline(StandardScaler(copy=False), LinearRegression(copy_X=False))
    assert_exact(make_request(model, X, target(model, numbers()), cv=2), "moments")
    assert np.array_equal(X, CONTAINERS[container](numbers()))


@pytest.mark.parametrize(
    "convert", [pl.from_pandas, lambda table: table.astype({"town": "category", "kind": object})]
)
def test_mixed_tables_of_other_kinds(convert):
    table = mixed_table()
    model = mixed(MODELS["lasso"], encoder=OneHotEncoder(drop="first"))
    assert_exact(make_request(model, convert(table), target(model, table[NUMBERS]), cv=2), "moments")


@pytest.mark.parametrize("name", ["ridge", "lasso"])
def test_nothing_but_sparse_one_hot_columns(name):
    table, model = mixed_table(), make_pipeline(OneHotEncoder(), MODELS[name])
    y = target(model, np.column_stack([table["town"] == "t1", table["kind"] == "no"]))
    assert_exact(make_request(model, table[TEXTS], y, cv=2, weight=np.arange(120) % 3), "moments")


def test_a_sparse_solve_that_rounding_sways_is_refitted():
    table = mixed_table(400, levels=40).fillna({"a": 0, "c": 0})
    table[NUMBERS] *= [1, 30, 1e3, 3e4]
    steps = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), TEXTS), remainder="passthrough")
    assert not assert_like_refit(on_table(make_pipeline(steps, Ridge()), table)).served["moments"]


@pytest.mark.parametrize("step", [StandardScaler(), SimpleImputer()], ids=str)
def test_an_invalid_output_container_fails_as_it_would(step):
    X = numbers()
    model = make_pipeline(clone(step).set_output(transform="panda"), Ridge())
    assert len(assert_like_refit(make_request(model, X, X[:, 0], cv=2)).failures) == 2
    assert_exact(make_request(model.set_output(transform="pandas"), X, X[:, 0], cv=2), "moments")
    with config_context(transform_output="panda"):
        request = make_request(make_pipeline(step, Ridge()), X, X[:, 0], cv=2)
        assert len(assert_like_refit(request).failures) == 2


def test_the_built_in_model_on_dates():
    table = mixed_table(300).set_axis(np.arange(300) // 2)
    days = pd.date_range("2024-01-01", periods=300, freq="79h", tz="Europe/Oslo")
    table["sold"], table["seen"] = days.where(np.arange(300) % 9 > 0), days[::-1]
    y = target(Ridge(), np.column_stack([table["b"], days.month, days.year]))
    model = builtin("linear", make_request(Ridge(), table, y).data)
    assert_exact(make_request(model, table, y, cv=3), "moments")


def test_a_function_of_the_users_is_not_run_on_all_rows():
    centre = make_column_transformer((FunctionTransformer(lambda part: part - part.mean()), ["b"]))
    assert not assert_like_refit(on_table(make_pipeline(centre, Ridge()))).served["moments"]
