"""A store's runs, opened finished or half-finished."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import Ridge

import foldwise as fw
from foldwise.store.pieces import Piece
from tests.cli.runner import invoke
from tests.results.saved.test_folder import command
from tests.samples import numbers
from tests.store.models import Logged, assert_same, interrupt_after

SAMPLES = Path(__file__).parent / "samples"
X, Y = numbers()


def test_a_piece_that_holds_a_pickle_is_not_opened(study, store, log, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    sound = study().run(Logged(log))
    path = next(store.glob("pieces/*/*.npz"))
    with zipfile.ZipFile(path) as archive:
        about = archive.read("about.json")
    np.savez(path, sizes=np.array([Trap()]), predict=np.array([Trap()]))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("about.json", about)
    with pytest.warns(fw.StoreWarning, match="damaged"):
        assert_same(study().run(Logged(log)), sound)
    assert not (tmp_path / "sprung").exists()


def test_a_half_finished_store_says_what_is_missing_and_gives_no_score(study, store, log, tmp_path):
    models = {"ridge": Ridge(), "<own>": Logged(log), "tuned": fw.tune(Logged(log), {"alpha": [2, 3]})}
    interrupt_after(log, 2)
    with pytest.raises(KeyboardInterrupt):
        study().compare(models)
    folds = study(store=None).run(Logged(log))["rmse"].folds
    text = command("report", store, "-o", tmp_path / "half.html")
    assert text.startswith(
        "<own> has not finished, and has no score. Done: 2 of 5 folds, with these rmse scores, which are not "
        f"final: {folds[0]:.3f} and {folds[1]:.3f}.\n"
        "tuned has not finished, and has no score. It has not begun."
    )
    assert "&lt;own&gt; has not finished" in (tmp_path / "half.html").read_text()
    assert fw.load(store).finished.name == "ridge"
    with pytest.raises(fw.InputError, match="has not finished"):
        fw.load(store)["rmse"]

    interrupt_after(log, 3 + 4)
    with pytest.raises(KeyboardInterrupt):
        study().compare(models)
    assert "Its search is 8 of 40 fits into a step" in repr(fw.load(store))
    finished = study().compare(models)
    assert repr(fw.load(store)) == repr(finished)


def test_a_store_with_nothing_finished_has_a_page_that_says_so(study, store, log, tmp_path):
    study()
    assert "has no run to show" in command("report", store, status=2)
    interrupt_after(log, 1)
    with pytest.raises(KeyboardInterrupt):
        study().run(Logged(log))
    command("report", store, "-o", tmp_path / "half.html")
    assert "This run has not finished, and has no score yet." in (tmp_path / "half.html").read_text()
    with pytest.raises(fw.InputError, match=r"Cannot write .* Choose another path"):
        fw.load(store).report(tmp_path / "absent" / "half.html")


def test_a_store_shows_the_latest_data_and_its_test(study, store):
    study(y=Y > 0).run(DummyClassifier())
    study(test=0.2).run(Ridge(alpha=99))
    latest = study(test=0.2).run(Ridge())
    study(test=0.2).test(Ridge())
    assert fw.load(store)["rmse"] == latest["rmse"] and len(list(store.glob("runs/*"))) == 3
    text = command("report", store)
    assert "Not shown: 1 earlier run in the store" in text and "Ridge, on the test set" in text


def test_the_command_resumes(store, tmp_path):
    pd.DataFrame(X).add_prefix("x").assign(y=Y).to_csv(tmp_path / "t.csv", index=False)
    words = (
        "run",
        tmp_path / "t.csv",
        "--target",
        "y",
        "--model",
        "linear",
        "--jobs",
        1,
        "--store",
        store,
        "--json",
    )
    first, second = (json.loads(invoke(words).stdout) for _ in range(2))
    assert first["models"] == second["models"] and second["served"] == {"linear": {"store": 15}}


def test_the_sample_of_store_format_1_opens(tmp_path):
    store = shutil.copytree(SAMPLES / "store-1", tmp_path / "store")
    loaded = fw.load(store)
    assert loaded.finished.name == "mean" and "Done: 1 of 2 folds" in loaded.missing[0]
    sizes = [Piece.read(path).arrays(path)["sizes"].tolist() for path in store.glob("pieces/*/*.npz")]
    assert sizes == [[4, 4]] * 3
    study = fw.Study(
        np.arange(10.0)[:, None], np.arange(10.0) ** 2, time=np.arange(10), test=0.2, store=store
    )
    assert study.test(DummyRegressor()).looks == 2


def test_a_run_that_lacks_a_file_does_not_hide_the_others(study, store):
    study().compare({"a": Ridge(), "b": DummyRegressor()})
    next(store.glob("runs/*/rows-1.parquet")).unlink()
    loaded = fw.load(store)
    assert "its result in the store is damaged" in loaded.missing[0] and loaded.finished.name in "ab"
