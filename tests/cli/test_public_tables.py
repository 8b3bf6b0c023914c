import pytest


@pytest.fixture
def run(foldwise, shared):
    return lambda name, options: foldwise(f"run --json --no-infer {options}", shared / "data" / name)


def test_patients_are_kept_whole(run):
    out = run(
        "parkinsons_updrs.data", "--target total_UPDRS --group subject# --drop motor_UPDRS --model trees"
    )
    assert out["models"]["trees"]["r2"]["value"] < 0.3


def test_hours_walk_forward(run):
    drops = "--drop casual --drop registered --drop instant"
    out = run("hour.csv", f"--target cnt --time dteday {drops} --model trees")
    assert out["split"]["kind"] == "walk_forward"
    assert out["models"]["trees"]["r2"]["value"] == pytest.approx(0.81, abs=0.1)


def test_the_titanic_with_a_test_set(run):
    out = run("titanic3.csv", "--target survived --drop boat --drop body --test 20% --final --repeats 1")
    assert out["rows"] == 1309
    assert out["models"][out["comparison"]["best"]]["roc_auc"]["value"] == pytest.approx(0.85, abs=0.03)
    assert out["test"]["scores"]["roc_auc"]["value"] == pytest.approx(0.85, abs=0.06)


def test_linear_takes_the_shortcut_on_the_wines(run):
    out = run("winequality-white.csv", "--target quality --task regression --model linear")
    assert out["served"] == {"linear": {"moments": 5}}


def test_houses_by_blocks_of_one_degree(run):
    out = run("housing.csv", "--target median_house_value --space longitude latitude --size 1 --model trees")
    assert out["models"]["trees"]["r2"]["mean"] == pytest.approx(0.605, abs=0.12)


def test_firms_by_year(run):
    out = run("grunfeld.csv", "--target invest --time year --drop firm --model trees")
    assert out["models"]["trees"]["rmse"]["value"] == pytest.approx(130, rel=0.3)


def test_six_emotions(run):
    out = run(
        "emotions.csv", " ".join(f"--target class{i}" for i in range(1, 7)) + " --model linear --repeats 1"
    )
    assert out["task"] == "multilabel" and len(out["models"]["linear"]) >= 2


def test_mice_are_kept_whole(foldwise, shared):
    import foldwise as fw

    mice = fw.read_table(shared / "data/Data_Cortex_Nuclear.csv").drop(
        columns=["Genotype", "Treatment", "Behavior"]
    )
    mice.assign(MouseID=mice["MouseID"].str.partition("_")[0]).iloc[:, [0, *range(1, 78, 3), -1]].to_parquet(
        "mice.parquet"
    )
    out = foldwise(
        "run mice.parquet --target class --group MouseID --repeats 1 --no-infer --model linear --json"
    )
    assert out["models"]["linear"]["accuracy"]["value"] == pytest.approx(0.54, abs=0.17)
