import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foldwise as fw
from tests.cli.runner import invoke
from tests.samples import numbers
from tests.store.models import assert_same

SAMPLES = Path(__file__).parent / "samples"
X, Y = numbers()
DAYS = pd.date_range("2024-03-01", periods=60, tz="Europe/Paris")
WORST = fw.metric(lambda y, p: abs(y - p).max(), needs="values", higher_is_better=False, name="worst")

CASES = {
    "repeats": (Y, {}, Ridge()),
    "tuned": (Y, {"cv": 3}, fw.tune(Ridge(), {"alpha": [0.1, np.float64(10)], "max_iter": [None]})),
    "words": (np.where(Y > 0, "=up", "down"), {"group": np.arange(60) // 3}, LogisticRegression()),
    "truth values": (Y > 0, {"weight": np.arange(60) + 1.0}, LogisticRegression()),
    "classes": (pd.qcut(Y, 3, labels=list("abc")), {"cv": fw.holdout()}, LogisticRegression()),
    "labels": ((X > 0).astype(int), {"cv": 3}, KNeighborsClassifier()),
    "outputs": (X[:, :2] + Y[:, None], {"cv": ShuffleSplit(3, random_state=0)}, Ridge()),
    "dates": (Y, {"time": DAYS, "horizon": "2d", "test": 0.2}, Ridge()),
    "one out": (np.where(np.arange(60) == 4, np.nan, Y), {"cv": fw.leave_one_out()}, Ridge()),
    "function": (Y, {}, lambda fold: fold.X_validation[:, 0]),
}


def command(*words, status=0):
    done = invoke(words)
    assert done.exit_code == status, done.output
    return done.output


@pytest.mark.parametrize(("y", "options", "model"), CASES.values(), ids=CASES)
def test_a_loaded_result_is_as_it_was(tmp_path, y, options, model):
    study = fw.Study(X, y, n_jobs=1, **options)
    result = study.run(model)
    loaded = fw.load(result.save(tmp_path / "first"))
    loaded = fw.load(loaded.save(tmp_path / "again"))
    assert_same(loaded, result)
    assert repr(loaded) == repr(result) and loaded.scores.equals(result.scores)
    assert repr(loaded.evidence.estimates()) == repr(result.estimates)
    assert (loaded.provenance, loaded.findings, loaded.served) == (
        result.provenance,
        result.findings,
        result.served,
    )
    assert loaded.plan.fingerprint == result.plan.fingerprint
    assert loaded.by(np.arange(60) % 2).equals(result.by(np.arange(60) % 2))
    assert loaded.data.X.shape == (60, 0) and loaded.model is None
    if result.tuning:
        assert loaded.tuning.table.equals(result.tuning.table)
        assert loaded.tuning.plan.fingerprint == result.tuning.plan.fingerprint


def test_a_comparison_is_saved_whole_and_reports_as_before(tmp_path):
    tuned = fw.tune(make_pipeline(StandardScaler(), Ridge()), {"standardscaler": [StandardScaler(), None]})
    study = fw.Study(X, Y, time=DAYS, cv=3, n_jobs=1)
    both = study.compare({"<b>": tuned, "mean": DummyRegressor()}, {"error": "mae", "r2": "r2"})
    loaded = fw.load(both.save(tmp_path / "both"))
    assert repr(loaded) == repr(both) == repr(fw.Comparison.of(loaded.results))
    assert loaded.difference("<b>", "mean", "r2") == both.difference("<b>", "mean", "r2")
    assert loaded.report(tmp_path / "a.html").read_text() == both.report(tmp_path / "b.html").read_text()
    assert command("report", tmp_path / "both").strip() == repr(both)


def test_findings_keep_every_field(tmp_path):
    found = (fw.Finding("group", ("a", "b"), "Beware.", fix='group="a"', leak=True, with_leak=float("inf")),)
    result = replace(fw.Study(X, Y).run(Ridge()), findings=found)
    assert fw.load(result.save(tmp_path)).findings == found


def test_own_metrics_survive_as_numbers(tmp_path):
    study = fw.Study(X, Y, n_jobs=1)
    live = {"a": study.run(Ridge(), [WORST, "mae"]), "b": study.run(DummyRegressor(), [WORST, "mae"])}
    loaded = {name: fw.load(result.save(tmp_path / name)) for name, result in live.items()}
    assert loaded["a"]["worst"] == live["a"]["worst"]
    for mixed in (loaded, live | {"a": loaded["a"]}, live | {"b": loaded["b"]}):
        assert fw.Comparison.of(mixed).difference("a", "b") == fw.Comparison.of(live).difference("a", "b")
    once = {"once": study.run(lambda fold: fold.X_validation[:, 0], [WORST])}
    assert fw.Comparison.of(loaded | once)["a"]["worst"] == fw.Comparison.of(live | once)["a"]["worst"]
    with pytest.raises(
        fw.InputError, match=r'A saved result has no columns, so none is called "shop"\. Pass'
    ):
        loaded["a"].by("shop")
    by = loaded["a"].by(np.arange(60) % 2)
    assert by["worst"].isna().all() and by["mae"].notna().all()
    assert f"{live['a']['worst'].value:.3f}" in loaded["a"].report(tmp_path / "a.html").read_text()


def test_the_files_are_strict_json_and_parquet_with_no_feature(tmp_path):
    fw.Study(X, Y, cv=fw.leave_one_out()).run(Ridge()).save(tmp_path)
    json.loads((tmp_path / "result.json").read_text(), parse_constant=pytest.fail)
    tables = {
        path.name: list(pd.read_parquet(path)) for path in tmp_path.iterdir() if path.name != "result.json"
    }
    assert tables == {
        "rows-1.parquet": ["truth", "labelled"],
        "splits-1.parquet": ["numbers"],
        "predictions-1.parquet": ["row", "split", "training", "predict"],
    }


def test_saving_replaces_a_result_and_nothing_else(tmp_path):
    study = fw.Study(X, Y, n_jobs=1)
    study.compare({"a": Ridge(), "b": DummyRegressor()}).save(tmp_path / "out")
    (tmp_path / "out" / "notes.txt").write_text("mine")
    result = study.run(Ridge())
    assert len(list(result.save(tmp_path / "out").iterdir())) == 5
    (tmp_path / "result.json").write_text("{}")
    with pytest.raises(fw.InputError, match=r"Saving would overwrite .*result\.json.* Choose another folder"):
        result.save(tmp_path)
    with pytest.raises(fw.InputError, match=r"Cannot save to the folder .*: it is a file\."):
        result.save(tmp_path / "out" / "notes.txt")


def test_a_damaged_or_newer_result_is_refused(tmp_path):
    folder = fw.Study(X, Y).run(Ridge()).save(tmp_path / "saved")
    text = (folder / "result.json").read_text()
    for name, content, message in [
        ("result.json", text.replace('"value": 0.', '"value": 1.', 1), "is damaged, or was changed after"),
        ("result.json", text[:100], "is damaged"),
        ("result.json", text.replace('"format": 1', '"format": 2'), "has format 2, .* Upgrade foldwise"),
        ("rows-1.parquet", "", "is damaged"),
        ("rows-1.parquet", None, "lacks .*rows-1.parquet.*. Copy its whole folder"),
    ]:
        copy = shutil.copytree(folder, tmp_path / "copy", dirs_exist_ok=True)
        (copy / name).unlink() if content is None else (copy / name).write_text(content)
        with pytest.raises(fw.InputError, match=message):
            fw.load(copy)
    assert "holds no saved result and is no store" in command("report", tmp_path, status=2)
    assert "is not a folder" in command("report", tmp_path / "none", status=2)


def test_the_sample_of_result_format_1_opens():
    loaded = fw.load(SAMPLES / "result-1")
    expected = json.loads((SAMPLES / "result-1.json").read_text())
    assert loaded["tuned"].tuning.chosen == expected["chosen"]
    assert loaded["tuned"].predictions["p_up"].tolist() == expected["p_up"]
    assert {name: loaded[name]["log_loss"].value for name in loaded} == expected["log_loss"]
    assert loaded["tuned"].evidence.estimates()["log_loss"].value == pytest.approx(
        expected["log_loss"]["tuned"]
    )
    assert loaded["prior"]["own"].value == expected["own"] and "tuned" in repr(
        fw.Comparison.of(loaded.results)
    )


def test_a_study_on_a_loaded_plan_keeps_its_groups_apart_when_tuning(tmp_path):
    group = np.arange(60) // 3
    plan = fw.load(fw.Study(X, Y, group=group, cv=3).run(Ridge()).save(tmp_path)).plan
    inner = fw.Study(X, Y, cv=plan).run(fw.tune(Ridge(), {"alpha": [1, 2]})).tuning.plan
    assert all(set(group[train]).isdisjoint(group[validation]) for train, validation in inner)


def test_a_folder_that_cannot_be_read_is_refused_with_the_cause(tmp_path):
    (tmp_path / "foldwise-store.json").mkdir()
    with pytest.raises(
        fw.InputError, match=r"Cannot read .*store\.json.*\. Check the path and its permissions"
    ):
        fw.load(tmp_path)


def test_a_dateutil_time_zone_comes_back_by_its_name(tmp_path):
    result = fw.Study(X, Y, time=DAYS.tz_convert("dateutil/Europe/Paris"), cv=3).run(Ridge())
    assert str(fw.load(result.save(tmp_path)).data.time.zone) == "Europe/Paris"


def test_printing_a_saved_result_imports_no_plotting():
    code = "import sys; from foldwise.cli import main; assert main() == 0\n"
    code += "assert not {'matplotlib', 'jinja2'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code, "report", SAMPLES / "result-1"], check=True)
