import pickle
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import r2_score
from sklearn.model_selection import ParameterGrid, StratifiedKFold, cross_val_score

from foldwise.data import Data, Groups, Timeline, Truth, take
from foldwise.errors import InputError
from foldwise.models import NAMES, builtin, grid, identifiers
from foldwise.tables import read_table

pytestmark = pytest.mark.filterwarnings("error")

ROWS = 120
TRAIN, LATER = np.arange(90), np.arange(90, ROWS)
random = np.random.default_rng(0)
SIGNAL = random.normal(size=ROWS)
NUMBERS = pd.DataFrame({"x": SIGNAL, "noise": random.normal(size=ROWS)})
late = np.arange(ROWS) >= 90
MIXED = NUMBERS.assign(
    gaps=np.where(random.random(ROWS) < 0.2, np.nan, 1.5),
    empty=np.nan,
    late=np.where(late, 1.0, np.nan),
    flag=SIGNAL > 0,
    town=pd.Series(np.where(late, "unseen", random.choice(["a", "b"], ROWS))).mask(SIGNAL > 1.5),
    late_town=pd.Series(["a"] * ROWS).where(late),
    day=pd.Series(pd.date_range("2024-01-01", periods=ROWS)).mask(SIGNAL < -1.5),
)
ODD = MIXED.assign(
    infinite=np.where(SIGNAL > 2, np.inf, 0.5),
    nullable=pd.array([1, None, 2] * 40, "Int64"),
    maybe=pd.array([True, None, False] * 40, "boolean"),
    string=pd.array(["a", None] * 60, "string"),
    coded=pd.Categorical([1, 2, None] * 40),
    objects=[1, "a", None, 2.5] * 30,
    decimals=[Decimal("1.5"), None] * 60,
    span=pd.to_timedelta([1, None] * 60, "D"),
    zoned=pd.date_range("2024-01-01", periods=ROWS, tz="Europe/Oslo"),
    dates=[date(2024, 1, 2), None] * 60,
    written=["1/2/2024"] * 119 + ["13/2/2024"],
    never=np.array(["2024-01-02", "2024-01-09"] * 59 + ["2024-01-02", "9999-12-31"], "datetime64[s]"),
    lists=[[at % 3] for at in range(ROWS)],
    records=[{"a": at % 2} for at in range(ROWS)],
    raw=[bytes([200 + at % 2]) for at in range(ROWS)],
    late_dates=[None] * 90 + ["2024-01-02"] * 30,
    prose=[f"a remark on row {at}" if at >= 90 else None for at in range(ROWS)],
)
TABLES = {
    "mixed": MIXED,
    "odd": ODD,
    "shuffled index": MIXED.set_axis(random.integers(0, 9, ROWS)),
    "numbers as names": MIXED.set_axis(range(MIXED.shape[1], 0, -1), axis=1),
    "polars": pl.from_pandas(MIXED),
    "arrow": pa.Table.from_pandas(MIXED),
    "array": np.column_stack([np.arange(ROWS), NUMBERS, MIXED["late"]]),
    "objects": MIXED[["x", "town"]].to_numpy(),
    "lists": NUMBERS.to_numpy().tolist(),
    "sparse": sparse.coo_array(NUMBERS.to_numpy()),
    "wide sparse": sparse.hstack([NUMBERS.to_numpy(), sparse.csr_array((ROWS, 2000))]).tocsr(),
}


def study(X, y=SIGNAL, task="regression", **roles):
    return Data(X, y, Truth(task, np.asarray(y)), **roles)


def fitted(name, data, **params):
    model = clone(builtin(name, data))
    model.set_params(**{path: 30 for path in model.get_params() if name == "trees" and "max_iter" in path})
    return model.fit(take(data.X, TRAIN), take(data.y, TRAIN), **params)


def classes(pipeline):
    return [type(step).__name__ for _, step in pipeline.steps]


@pytest.mark.parametrize("name", NAMES[1:])
@pytest.mark.parametrize("table", TABLES)
def test_any_table_is_learnt(name, table):
    model = pickle.loads(pickle.dumps(fitted(name, study(TABLES[table]))))
    assert r2_score(SIGNAL[LATER], model.predict(take(TABLES[table], LATER))) > 0.8


@pytest.mark.parametrize("name", NAMES[1:])
@pytest.mark.parametrize("words", [("a fine film", "a dull film"), ("这部电影很好看", "这部电影很难懂")])
def test_free_text_is_learnt(name, words):
    texts = [f"{words[int(value > 0)]} {at}" for at, value in enumerate(SIGNAL)]
    model = fitted(name, study(texts, SIGNAL > 0, "classification"))
    assert (model.predict(take(texts, LATER)) == (SIGNAL[LATER] > 0)).mean() > 0.9


@pytest.mark.parametrize("name", NAMES[1:])
def test_the_day_of_the_week_is_learnt(name):
    X = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=ROWS)})
    y = (X["day"].dt.day_of_week == 2).to_numpy(float)
    assert r2_score(y[LATER], fitted(name, study(X, y)).predict(X.iloc[LATER])) > 0.8


@pytest.mark.parametrize("name", NAMES[1:])
def test_more_categories_than_trees_have_bins(name):
    codes = np.concatenate([np.arange(400), np.tile([0, 1], 300)])
    X, y = pd.DataFrame({"code": [f"c{code}" for code in codes]}), (codes == 1) * 1.0
    assert builtin(name, study(X, y)).fit(X, y).score(X, y) > 0.95


TASKS = {
    "outputs": ("regression", np.column_stack([SIGNAL, -SIGNAL])),
    "classes": ("classification", np.array(["low", "mid", "high"])[np.digitize(SIGNAL, [-0.5, 0.5])]),
    "labels": ("multilabel", np.column_stack([SIGNAL > 0, SIGNAL > 1, np.zeros(ROWS)]).astype(int)),
}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("target", TASKS)
def test_every_task_with_weights(name, target):
    task, y = TASKS[target]
    weights = {"sample_weight" if name == "baseline" else "model__sample_weight": np.linspace(1, 2, 90)}
    model = fitted(name, study(NUMBERS, y, task), **weights)
    assert (model.score(NUMBERS.iloc[LATER], y[LATER]) > 0.7) == (name != "baseline")
    candidates = ParameterGrid(grid(name, model))
    assert len(candidates) == 1 if name == "baseline" else 6 <= len(candidates) <= 9
    model.set_params(**candidates[0])


def test_a_class_of_one_row_in_a_large_table():
    X = pd.DataFrame({"x": np.random.default_rng(0).normal(size=10_500)})
    y = np.append(X["x"][1:] > 0, 2)
    model = builtin("trees", study(X, y, "classification")).set_params(model__max_iter=2)
    assert model.fit(X, y).classes_.tolist() == [0, 1, 2]


def test_plain_tables_get_plain_pipelines():
    assert classes(builtin("linear", study(NUMBERS))) == ["StandardScaler", "Ridge"]
    assert classes(builtin("linear", study(MIXED[["x", "gaps"]]))) == [
        "SimpleImputer",
        "StandardScaler",
        "Ridge",
    ]
    assert classes(builtin("trees", study(NUMBERS))) == ["HistGradientBoostingRegressor"]
    mixed = builtin("linear", study(MIXED[["x", "gaps", "town"]]))
    assert classes(mixed) == ["ColumnTransformer", "Ridge"]
    (_, numbers, _), (_, categories, _) = mixed[0].transformers
    assert classes(numbers) == ["SimpleImputer", "StandardScaler"]
    assert (categories.handle_unknown, categories.sparse_output) == ("ignore", False)


@pytest.mark.parametrize("name", NAMES[1:])
def test_roles_and_identifiers_are_left_out_but_numeric_time_is_not(name):
    ticks = np.arange(ROWS)
    X = NUMBERS.assign(
        row=ticks, code=[f"c{at}" for at in ticks], shop=ticks % 7, day=MIXED["day"], tick=ticks
    )
    model = builtin(name, study(X, group=Groups(ticks % 7, ("shop",)), time=Timeline(ticks, ("day", "tick"))))
    assert [names for _, _, names in model[0].transformers] == [["x", "noise", "tick"]]


@pytest.mark.parametrize("name", NAMES[1:])
def test_the_target_does_not_shape_the_model(name):
    one, other = (builtin(name, study(MIXED, y)) for y in (SIGNAL, SIGNAL[::-1] ** 2))
    assert pickle.dumps(one) == pickle.dumps(other)


def test_with_nothing_to_learn_from():
    assert (
        type(builtin("trees", study(pd.DataFrame({"code": [f"c{at}" for at in range(ROWS)]})))).__name__
        == "DummyRegressor"
    )
    counter = pd.DataFrame({"x": range(ROWS)})
    assert fitted("linear", study(counter, counter["x"] * 2.0)).score(counter, counter["x"] * 2.0) > 0.99


def test_identifiers():
    random, ticks = np.random.default_rng(0), np.arange(ROWS)
    found = {
        "instant": ticks + 1,
        "shuffled": random.permutation(150)[:ROWS],
        "CustomerID": random.choice(10**9, ROWS, replace=False),
        "mouse": [f"{at // 15}_{at % 15}" for at in ticks],
    }
    others = {
        "measure": SIGNAL,
        "price": random.choice(10**6, ROWS, replace=False),
        "price_index": random.choice(10**4, ROWS, replace=False),
        "year": ticks + 1900,
        "dose_mg": ticks + 1,
        "raw": [bytes([200, at]) for at in ticks],
        "shop_id": ticks // 3,
        "day": pd.date_range("2024-01-01", periods=ROWS),
        "written": pd.date_range("2024-01-01", periods=ROWS).astype(str),
        "two_ways": [f"{at % 12 + 1}/{at // 12 + 1}/2019" for at in ticks],
        "prose": [f"a remark on row {at}" for at in ticks],
    }
    frame = pd.DataFrame(found | others)
    assert identifiers(frame) == identifiers(pl.from_pandas(frame)) == list(found)


def test_an_unknown_name():
    with pytest.raises(InputError, match=r'There is no built-in model "tree"\. Did you mean "trees"\?'):
        builtin("tree", study(NUMBERS))


@pytest.mark.parametrize("name", NAMES[1:])
def test_titanic(shared, name):
    X = read_table(shared / "data/titanic3.csv").drop(columns=["boat", "body"])
    y = X.pop("survived")
    model, folds = (
        builtin(name, study(X, y, "classification")),
        StratifiedKFold(3, shuffle=True, random_state=0),
    )
    assert cross_val_score(model, X, y, cv=folds, scoring="roc_auc").mean() == pytest.approx(0.855, abs=0.025)
