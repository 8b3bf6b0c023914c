import errno
import json
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import foldwise as fw
from foldwise.store import ledger
from tests.samples import numbers
from tests.store.models import Logged, LoggedClasses, assert_same, fits, interrupt_after, log_fit

CLASSES = np.where(numbers()[1] > 0, "up", "down")


def pieces(store):
    return sorted(store.glob("pieces/*/*.npz"))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"cv": fw.leave_one_out()},
        {"cv": ShuffleSplit(3, random_state=0)},
        {"time": np.arange(60), "cv": 3},
        {"group": np.arange(60) // 3, "weight": None},
    ],
)
def test_the_same_call_fits_nothing_and_gives_the_numbers_of_a_run_without_a_store(study, log, options):
    plain, first = study(store=None, **options).run(Logged(log)), study(**options).run(Logged(log))
    fits(log)
    second = study(**options).run(Logged(log))
    assert not fits(log) and set(second.served) == {"store"}
    assert_same(plain, first)
    assert_same(plain, second)


def test_a_wider_grid_in_another_order_fits_only_the_new_candidate(study, log):
    study().run(fw.tune(Logged(log), {"alpha": [1.0, 10.0]}))
    wider = fw.tune(Logged(log), {"alpha": [1e4, 10.0, 1.0]})
    fits(log)
    result = study().run(wider)
    assert [line.startswith("(10000.0,") for line in fits(log)] == [True] * 10
    assert_same(result, study(store=None).run(wider))


def test_more_repeats_fit_only_the_new_folds(study, log):
    study().run(Logged(log))
    fits(log)
    study(cv=fw.kfold(5, repeats=2)).run(Logged(log))
    assert len(fits(log)) == 5


def test_a_metric_that_reads_another_output_repeats_no_inner_fit(study, log):
    tuned = fw.tune(LoggedClasses(log), {"C": [0.5]})
    study(y=CLASSES).run(tuned, "accuracy")
    fits(log)
    result = study(y=CLASSES).run(tuned, "log_loss")
    assert not fits(log)
    assert_same(result, study(y=CLASSES, store=None).run(tuned, "log_loss"))


def test_a_forests_labels_are_kept_with_its_probabilities(study):
    tuned = fw.tune(RandomForestClassifier(2), {"max_depth": [2]})
    study(y=CLASSES).run(tuned, "roc_auc")
    result = study(y=CLASSES).run(tuned, "accuracy")
    assert set(result.served) == {"store"}
    assert_same(result, study(y=CLASSES, store=None).run(tuned, "accuracy"))


def test_an_output_that_no_one_asked_for_cannot_fail_a_candidate(study, log):
    class Unsure(LoggedClasses):
        def predict_proba(self, X):
            return np.full((len(X), 2), np.nan)

    curve = [
        study(y=CLASSES, store=each).validation_curve(Unsure(log), "C", [1], "accuracy")
        for each in (None, log + "s")
    ]
    assert curve[0].table.equals(curve[1].table)


@pytest.mark.parametrize(
    ("model", "grid", "classes"),
    [
        (Ridge(), {"alpha": [0.1, 1, 10]}, False),
        (GradientBoostingRegressor(), {"n_estimators": [2, 4]}, False),
        (make_pipeline(StandardScaler(), LogisticRegression()), {"logisticregression__C": [0.1, 1]}, True),
        (
            make_pipeline(PolynomialFeatures(), KNeighborsClassifier()),
            {"kneighborsclassifier__p": [1, 2]},
            True,
        ),
    ],
)
def test_shortcuts_resume_to_the_last_bit(study, store, model, grid, classes):
    y, tuned = CLASSES if classes else None, fw.tune(model, grid)
    unbroken = study(y=y).run(tuned)
    assert set(unbroken.served) - {"refit"}
    for path in pieces(store)[::2]:
        path.unlink()
    assert_same(study(y=y).run(tuned), unbroken)
    assert_same(study(y=y, store=None).run(tuned), unbroken)


def test_a_wider_grid_leaves_a_shortcut_only_the_new_candidates(study):
    study().validation_curve(Ridge(), "alpha", [1, 2])
    wider, plain = (
        each.validation_curve(Ridge(), "alpha", [3, 2, 1]) for each in (study(), study(store=None))
    )
    np.testing.assert_allclose(wider.table, plain.table, rtol=1e-12)


def test_curves_permutations_races_and_functions_resume(study, log):
    def function(fold):
        log_fit(log)
        return np.full(len(fold.X_validation), fold.y_train[0])

    def calls():
        raced = study().run(fw.tune(Logged(log), {"alpha": [1, 2, 3, 4, 5]}, race=True))
        curve, shuffled = study().learning_curve(Logged(log)), study().permutation_test(Logged(log), 5)
        return repr((raced, curve, shuffled.null, study(y=CLASSES).run(function)))

    first = calls()
    assert fits(log)
    assert calls() == first and not fits(log)


def test_an_interrupted_search_keeps_what_it_finished(study, log):
    tuned = fw.tune(Logged(log), {"alpha": [1, 10]})
    interrupt_after(log, 7)
    with pytest.raises(KeyboardInterrupt):
        study().run(tuned)
    resumed = study().run(tuned)
    assert len(fits(log)) == 25
    assert_same(resumed, study(store=None).run(tuned))


def test_the_test_gets_a_real_fit_and_its_looks_are_counted_across_studies(study, log):
    X = numbers()[0]
    first = study(test=0.2).test(Logged(log))
    again = study(test=0.2).test(Logged(log))
    other = study(X[:, :2], test=0.2, cv=3).test(Logged(log))
    assert again.model.coef_.shape == (3,) and len(fits(log)) == 3
    assert [each.looks for each in (first, again, other)] == [1, 2, 3]
    assert not again.notes and "scored 2 different models" in other.notes[0]
    assert study(test=0.3).test(Logged(log)).looks == 1


def test_no_damage_to_a_piece_changes_a_score(study, store, log, tmp_path):
    sound = study().run(Logged(log))
    path = pieces(store)[0]
    content, random = path.read_bytes(), np.random.default_rng(0)
    flipped = (
        content[:at] + bytes([content[at] ^ 16]) + content[at + 1 :]
        for at in random.integers(len(content), size=25)
    )
    noticed = 0
    for damaged in (b"", content[:-30], *flipped):
        before = set(pieces(store))
        path.write_bytes(damaged)
        fits(log)
        with warnings.catch_warnings(record=True, action="always") as caught:
            assert_same(study().run(Logged(log)), sound)
        noticed += bool(caught)
        assert all(
            "The store has a damaged file, so its fits are made again" in str(w.message) for w in caught
        )
        assert len(fits(log)) == len(caught)
        for new in set(pieces(store)) - before - {path}:
            new.unlink()
    assert noticed > 15


def test_a_piece_under_anothers_name_is_not_served_for_it(study, store, log):
    study().run(Logged(log, alpha=1))
    others = pieces(store)
    expected = study().run(Logged(log, alpha=50))
    for source, target in zip(others, sorted(set(pieces(store)) - set(others)), strict=True):
        shutil.copy(source, target)
    assert_same(study().run(Logged(log, alpha=50)), expected)


def test_a_full_disk_is_told_once_and_the_run_goes_on(study, store, log, monkeypatch):
    def full(file, *_, **__):
        file.write(b"some")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "save", full)
    with pytest.warns(
        fw.StoreWarning, match="Cannot write to the store .*: No space left on device"
    ) as caught:
        result = study().run(Logged(log))
    assert len(caught) == 1 and not list(store.glob("pieces/*/*"))
    assert_same(result, study(store=None).run(Logged(log)))


def test_a_store_that_cannot_serve_is_refused_at_once(study, store, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(
        fw.InputError, match=r"as a store: it is a file\. Name a folder that you can write to"
    ):
        study(store=tmp_path / "file")
    with pytest.raises(fw.InputError, match=r'store is True\. Name a folder, as in store="work"'):
        study(store=True)
    study()
    (store / "foldwise-store.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(
        fw.InputError, match="has format 2, and this version of foldwise reads up to format 1"
    ):
        study()


def test_failures_are_tried_again(study, log):
    class Needy(Logged):
        def fit(self, X, y):
            if self.alpha == 2:
                Path(self.log + ".needed").read_text()
            return super().fit(X, y)

    tuned = fw.tune(Needy(log), {"alpha": [1, 2]})
    assert "1 candidate failed" in study().run(tuned).notes[0]
    Path(log + ".needed").touch()
    assert not study().run(tuned).notes


def test_a_large_tile_that_a_shortcut_makes_faster_than_a_disk_is_not_kept(study, monkeypatch):
    kept = []
    monkeypatch.setattr(ledger.Ledger, "keep", lambda self, tile, *_: kept.append(tile))
    monkeypatch.setattr("foldwise.engine.resuming._BYTES_A_SECOND", 1)
    study().validation_curve(Ridge(), "alpha", [1, 2])
    assert not kept
    study().run(GradientBoostingRegressor(n_estimators=1))
    assert len(kept) == 5
