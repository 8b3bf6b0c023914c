import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from foldwise.cli import main
from foldwise.cli.remedies import as_options

LINEAR = "run shops.csv --target y --model linear"


def test_the_json_holds_the_contract(foldwise):
    out = foldwise("run shops.csv --target y --group shop --cv 3 --repeats 1 --test 25% --final --json")
    assert (out["format"], out["rows"], out["task"]) == (1, 360, "regression")
    split = {"kind": "kfold", "folds": 3, "repeats": 1, "group": ["shop"], "time": None, "inferred": []}
    assert out["split"].items() >= split.items()
    assert list(out["models"]) == ["baseline", "linear", "trees"]
    assert list(out["models"]["trees"]["rmse"]) == ["value", "low", "high", "mean", "sd", "train", "folds"]
    assert out["comparison"]["best"] == out["test"]["model"] == "linear"
    assert len(out["comparison"]["differences"]) == 3
    assert out["test"]["scores"]["r2"]["value"] > 0.3


@pytest.mark.parametrize(
    ("options", "kind", "folds"),
    [
        ("--cv 4 --no-shuffle --no-stratify", "kfold", 4),
        ("--cv loo --group shop", "leave_one_out", 12),
        ("--cv holdout --share 30%", "holdout", 1),
        ("--time day --horizon 2 --cv 3", "walk_forward", 3),
        ("--time day --window 8 --folds 2", "walk_forward", 2),
        ("--time day --cv purged --embargo 1", "purged", 5),
        ("--cv spatial --space shop day --size 4 --buffer 1 --folds 3", "spatial", 3),
    ],
)
def test_every_splitter_is_in_reach(foldwise, options, kind, folds):
    split = foldwise(f"{LINEAR} --json {options}")["split"]
    assert (split["kind"], split["folds"]) == (kind, folds)


def test_a_fold_file_gives_the_same_scores(foldwise):
    foldwise("split shops.csv --target y --time day --test 20% -o folds.csv")
    direct = foldwise(f"{LINEAR} --time day --test 20% --final --json")
    filed = foldwise(f"{LINEAR} --time day --cv folds.csv --final --json")
    for key, value in direct["models"]["linear"]["rmse"].items():
        assert filed["models"]["linear"]["rmse"][key] == pytest.approx(value, rel=1e-12)
    assert filed["test"] == direct["test"]
    foldwise("split shops.csv --group shop -o unlabelled.csv")
    assert foldwise(f"{LINEAR} --group shop --cv unlabelled.csv --json")["split"]["folds"] == 5


@pytest.mark.parametrize("shop", ["{}", "shop {}"])
def test_the_built_in_models_leave_out_a_fold_files_group_column(foldwise, shop):
    table = pd.read_csv("shops.csv")
    table.assign(shop=table["shop"].map(shop.format), area=table["shop"] ** 0.5).to_csv(
        "shops.csv", index=False
    )
    foldwise("split shops.csv --target y --group shop -o folds.csv")
    direct, filed = (foldwise(f"{LINEAR} {given} --json") for given in ("--group shop", "--cv folds.csv"))
    assert filed["split"]["group"] == ["shop"]
    assert filed["models"]["linear"]["rmse"]["folds"] == pytest.approx(
        direct["models"]["linear"]["rmse"]["folds"]
    )


def test_commas_part_names_unless_a_column_has_them(foldwise):
    pd.read_csv("shops.csv").rename(columns={"y": "sales, net"}).to_csv("shops.csv", index=False)
    line = "run shops.csv --no-infer --drop shop,day --model linear,baseline --metric mae,r2 --json --target"
    models = foldwise(line, "Sales, net")["models"]
    assert list(models) == ["linear", "baseline"] and list(models["linear"]) == ["mae", "r2"]


def test_help_as_a_command_shows_what_is_needed(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["help", "split"])
    assert capsys.readouterr().out.startswith("usage: foldwise split TABLE -o FOLDS.csv [options]")


def test_tuning_curves_and_breakdowns(foldwise):
    options = "--tune --learning-curve --validation-curve alpha=1,1e4 --permutations 9 --by shop --metric mae"
    text = foldwise(f"{LINEAR} {options} --repeats 1 --predictions out.csv").stdout
    for part in ("Tuning over", "linear, by shop", "along rows", "along model__alpha", "p = 0.1"):
        assert part in text
    assert "rmse" not in text and len(pd.read_csv("out.csv")) == 360


def test_ones_own_models_may_print_without_spoiling_the_json(foldwise):
    Path("mine.py").write_text(
        "from sklearn.linear_model import Lasso\nprint('loading')\nlasso = Lasso(0.01)\n"
        "def rule(fold):\n    print('fitting')\n    return -fold.X_validation['x']\n"
    )
    out = foldwise("run shops.csv --target y --model mine.py:lasso --model mine.py:rule --json")
    assert list(out["models"]) == ["lasso", "rule", "baseline"] and out["comparison"]["best"] == "lasso"


def test_a_model_that_fails_is_status_1(foldwise):
    Path("mine.py").write_text("def broken(fold):\n    raise KeyError('price')\n")
    done = foldwise("run shops.csv --target y --model mine.py:broken", status=1)
    assert "in fold 0: KeyError: 'price'" in done.stderr and not done.stdout


def test_a_few_whole_numbers_are_classes_and_the_option_is_named(foldwise):
    assert "--task regression" in foldwise("run shops.csv --target shop --model baseline").stdout
    told = foldwise("run shops.csv --target shop --model baseline --task Regression --no-infer --json")
    assert told["task"] == "regression"


def test_labels_stay_text_in_a_spreadsheet_and_can_be_scored_again(foldwise):
    labels = ["=1+1", "b", "10-19", "'s Gravendeel"]
    pd.DataFrame({"x": np.arange(40.0) % 4, "y": labels * 10}).to_csv("labels.csv", index=False)
    shared = "labels.csv --target last --no-infer --cv 5 --json"
    ran = foldwise(f"run {shared} --model linear --predictions linear.csv")
    assert set(pd.read_csv("linear.csv")["truth"]) == {"'=1+1", "b", "'10-19", "'s Gravendeel"}
    scored = foldwise(f"score {shared} --from linear.csv")
    assert scored["models"]["linear"]["accuracy"]["folds"] == ran["models"]["linear"]["accuracy"]["folds"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run shops.csv", "No target is named."),
        ("run shops.csv --target why", 'There is no column "why" for target.'),
        ("run none.csv --target y", "none.csv"),
        ("run empty.csv --target y", "empty"),
        (f"{LINEAR} --group shop --cv 13", 'from 12 groups in "shop". Use --cv 12, or --cv loo.'),
        (f"{LINEAR} --cv lo", 'There is no --cv "lo".'),
        (f"{LINEAR} --cv loo --repeats 2", "--repeats cannot be used with loo."),
        (f"{LINEAR} --cv spatial", "Add --space X Y and --size 1."),
        (f"{LINEAR} --cv 0.2", "For one such split, use --share 0.2."),
        (f"{LINEAR} --repeats 2 --no-shuffle", "Use --repeats 1, or leave out --no-shuffle."),
        (f"{LINEAR} --time day --cv 400", "Use --cv walk-forward --folds "),
        (f"{LINEAR} --space x shop --size 100", "or --folds "),
        (f"{LINEAR} --cv purged --no-infer", "--time, or add a column of row numbers for it if"),
        (f"{LINEAR} --permutations 0", "--permutations is 0."),
        (f"{LINEAR} --predictions out.xlsx", '"out.xlsx" would be written as CSV.'),
        ("split shops.csv -o folds.parquet", '"folds.parquet" would be written as CSV.'),
        (f"{LINEAR} --grup shop", 'There is no option "--grup" here. Did you mean "--group"'),
        (f"{LINEAR} --drop day x", '"x" is one word too many.'),
        (f"{LINEAR} --seed one", '--seed is "one". Give a whole number.'),
        (f"{LINEAR} --size 1km", '--size is "1km". Give a number.'),
        ("report . --seed 1", 'There is no option "--seed" here. See --help.'),
        ("--seed 1 run shops.csv", 'There is no command "--seed". Put the command first.'),
        ("run shops.csv –target y", 'There is no option "–target" here. Did you mean "--target"'),
        ("split shops.csv -o -", 'Cannot write to "-"'),
        ("rnu shops.csv", 'There is no command "rnu". Did you mean "run"?'),
        ("shops.csv --target y", 'There is no command "shops.csv". Choose from "run", "audit"'),
        ("run shops.csv y", '"y" is one word too many. Name the target with --target'),
        (f"{LINEAR} --model mine.py", "Add the model's name: FILE.py:NAME."),
        (f"{LINEAR} --drop x,dya", 'There is no column "dya" for drop.'),
        ("split shops.csv", "required: -o/--out."),
        (f"{LINEAR} --cv 5 --folds 3", "--cv is 5 and --folds is 3."),
        (f"{LINEAR} --final", "--final needs a test set."),
        (f"{LINEAR} --metric roc_auc", "roc_auc"),
        (f"{LINEAR} --by town", 'There is no column "town" for --by.'),
        (f"{LINEAR} --model forest", 'There is no model "forest".'),
        (f"{LINEAR} --model none.py:model", 'There is no file "none.py"'),
        (f"{LINEAR} --predictions shops.csv", "would overwrite a file of this command"),
        (f"{LINEAR} --predictions no/out.csv", 'there is no folder "no"'),
    ],
)
def test_bad_input_is_status_2_with_one_message(foldwise, line, message):
    Path("empty.csv").touch()
    done = foldwise(line, status=2)
    assert message in done.stderr.splitlines()[-1] and not done.stdout


@pytest.mark.parametrize(
    ("said", "options"),
    [
        ('group=["a", "b c"], task="regression"', "--group a --group 'b c', --task regression"),
        ('infer=False for "cv=3", with time=.', '--no-infer for "cv=3", with --time.'),
        ('drop=["size [m]", "$price"].', "--drop 'size [m]' --drop '$price'."),
        ('cv=fw.spatial("x (km)", "y", size=0.5).', "--space 'x (km)' y --size 0.5."),
        ("cv=fw.purged(3), or cv=fw.kfold()", "--cv purged --folds 3, or --cv 5"),
        ("the first in metrics=.", "the first in --metric."),
    ],
)
def test_remedies_name_options_and_leave_the_users_text_alone(said, options):
    assert as_options(said) == options


def test_a_column_of_many_values_does_not_flood_the_terminal(foldwise):
    text = foldwise(f"{LINEAR} --by x").stdout
    assert len(text.splitlines()) < 70 and "Shown: the 40 of 360 values" in text
    assert len(foldwise(f"{LINEAR} --by x --json")["by"]) == 360


def test_a_score_from_the_first_repeat_says_so(foldwise):
    assert "against chance, on the first repeat" in foldwise(f"{LINEAR} --permutations 3").stdout


def test_the_headers_line_chooses_among_tables(foldwise):
    Path("two.csv").write_text("a,b,c\n1,2,5\n4,1,2\n7,7,3\n\n" + Path("shops.csv").read_text())
    line = "run two.csv --target y --model baseline --no-infer"
    assert "one from line 6" in foldwise(line, status=2).stderr
    assert foldwise(f"{line} --header-line 6 --json")["rows"] == 360


def test_only_identifiers_that_are_left_out_are_said_to_be(foldwise):
    pd.read_csv("shops.csv").assign(tick=range(360)).to_csv("ticks.csv", index=False)
    line = "run ticks.csv --target y --model linear --no-infer --repeats 1"
    assert 'leave out identifiers: "tick"' in foldwise(line).stdout
    assert "identifiers" not in foldwise(line.replace("--repeats 1", "--time tick")).stdout


def test_the_demo_shows_both_scores(foldwise):
    text = foldwise("demo").stdout
    plain, honest = (float(line.split()[1]) for line in text.splitlines() if line.startswith("roc_auc"))
    assert "made-up" in text and plain > 0.98 and 0.6 < honest < 0.85


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "foldwise", "run", "--help"], capture_output=True
    )
    assert b"--target" in done.stdout and b"argparse" in done.stderr
    assert b"sklearn" not in done.stderr and b"numpy" not in done.stderr


def test_a_linear_run_imports_no_other_model_and_prints_in_any_encoding(foldwise):
    code = "import sys; from foldwise.cli import main; assert main() == 0; print(*sys.modules)"
    line = [sys.executable, "-c", code, *LINEAR.split(), "--no-infer"]
    done = subprocess.run(
        line, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    loaded = set(done.stdout.decode().split())
    assert "sklearn.linear_model" in loaded
    assert not loaded & {"sklearn.ensemble", "sklearn.impute", "sklearn.decomposition", "matplotlib"}


def test_predictions_from_files_are_scored_and_compared(foldwise):
    foldwise("split shops.csv --target y --group shop -o folds.csv")
    shared = "shops.csv --target y --group shop --cv folds.csv --json"
    runs = {
        name: foldwise(f"run {shared} --model {name} --predictions {name}.csv")
        for name in ("linear", "baseline")
    }
    out = foldwise(f"score {shared} --from linear.csv --from baseline.csv")
    assert out["comparison"]["best"] == "linear"
    for name, run in runs.items():
        for key in ("value", "low", "high", "folds"):
            assert out["models"][name]["rmse"][key] == pytest.approx(run["models"][name]["rmse"][key])


def test_the_report_goes_by_the_models_name_and_a_wrong_file_name_is_refused_first(foldwise):
    foldwise(f"{LINEAR} --repeats 1 --by shop --report out.html")
    assert "rmse of linear" in Path("out.html").read_text()
    assert not foldwise(f"{LINEAR} --report out.csv", status=2).stdout
