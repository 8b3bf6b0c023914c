"""The smaller checks, each beside the look-alike that it must let pass."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.preprocessing import scale

from foldwise import Study
from tests.audit.tables import audited, plain

rng = np.random.default_rng(5)
BASE = plain()
Y, OTHER, THIRDS = BASE["y"].to_numpy(), rng.normal(size=300), rng.integers(0, 3, 300)
CLASS = (Y > 0.3) * 1


def test_repeated_measurements_with_no_column_to_name_them():
    subjects = rng.normal(size=(40, 6)).repeat(5, axis=0)
    (found,) = audited(subjects + rng.normal(size=(200, 6)) / 50, rng.integers(0, 2, 40).repeat(5))
    assert found.code == "duplicates" and found.with_leak > 0.9 > 0.75 > found.without_leak


@pytest.mark.parametrize("kind", ["copies", "jitter", "smote"])
def test_oversampled_classes(kind):
    X, y = np.random.default_rng(0).normal(size=(300, 6)), np.arange(300) < 30
    more = np.r_[:300, np.arange(240) % 30]
    jitter = rng.normal(size=(540, 6)) / 50 * (kind == "jitter")
    X, y = SMOTE(random_state=0).fit_resample(X, y) if kind == "smote" else (X[more] + jitter, y[more])
    (found,) = (each for each in audited(X, y) if each.code == "prepared-outside")
    assert found.leak and found.with_leak > 0.85 > 0.7 > found.without_leak


def test_standardised_columns_are_a_remark():
    (found,) = audited(BASE.assign(a=scale(BASE["a"]), b=(BASE["b"] - BASE["b"].mean()) / BASE["b"].std()))
    assert (found.code, found.columns, found.leak) == ("prepared-outside", ("a", "b"), False)


def test_an_identifier_leaks_only_where_its_order_tells_the_target():
    table = BASE.assign(y=CLASS, id=range(300))
    (harmless,), (telling,) = audited(table), audited(table.sort_values("y").assign(id=range(300)))
    assert harmless.code == telling.code == "identifier" and not harmless.leak
    assert telling.leak and telling.with_leak > 0.98 and telling.fix == 'drop="id"'


def test_space_needs_coordinates_and_neighbours_that_agree():
    table = plain(800).assign(lon=rng.uniform(0, 8, 800), lat=rng.uniform(0, 8, 800))
    assert not audited(table)
    table["y"] += 2 * rng.normal(size=(8, 8))[table["lon"].astype(int), table["lat"].astype(int)]
    (found,) = audited(table)
    assert (found.code, found.fix, found.leak) == ("space", 'cv=fw.spatial("lon", "lat", size=1)', True)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (
            np.where(np.arange(300) < 4, "odd", CLASS.astype(str)),
            {},
            'Class "odd" (4 rows) is rare among 300 rows: a model that never predicts it can still have an '
            'accuracy of 98.6%. Use metrics="f1_macro", which falls when a model misses it. '
            "A score that rests on under 10 rows is rough, so collect more if you can.",
        ),
        (
            np.arange(300) < 12,
            {},
            'of 96%. Use metrics="average_precision", which falls when a model misses it.',
        ),
        (np.arange(300) < 12, {"positive": False}, 'Use metrics="f1_macro"'),
        (np.repeat(list("abcd"), [150, 5, 1, 144]), {}, 'Classes "c" (1 row) and "b" (5 rows) are rare'),
        (pd.DataFrame({"p": CLASS, "q": (np.arange(300) < 3) * 1}), {}, 'Label "q" (3 rows) is rare'),
    ],
)
def test_a_rare_class(y, options, message):
    (found,) = Study(BASE.drop(columns="y"), y, **options).audit(quick=True)
    assert found.code == "rare-class" and not found.leak and message in found.message


def test_jittered_copies_among_few_columns():
    rng = np.random.default_rng(0)
    rows = np.r_[:600, rng.integers(0, 90, 420)]
    (found,) = audited(rng.normal(size=(600, 3))[rows] + rng.normal(size=(1020, 3)) / 20, rows < 90)
    assert found.code in ("duplicates", "prepared-outside") and found.leak


def test_many_tight_classes_are_no_copies():
    rng, y = np.random.default_rng(0), np.arange(12).repeat(15)
    assert not audited(rng.normal(size=(12, 6))[y] + rng.normal(size=(180, 6)) / 20, y)
