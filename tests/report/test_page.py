"""What a report says."""

import pickle
import re
import subprocess
import sys
from html import unescape

import matplotlib
import numpy as np
import pytest
from scipy.stats import loguniform
from sklearn.linear_model import Ridge

import foldwise as fw
from foldwise.report.methods import methods
from foldwise.report.phrases import number, share
from foldwise.report.subject import Subject
from tests.report.cases import CASES, ODD, Study, table
from tests.samples import numbers


def texts(page, tag):
    page = re.sub("</?span[^>]*>", "", page)
    return [unescape(each) for each in re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", page, re.DOTALL)]


@pytest.fixture
def read(written):
    return lambda name: written(name).read_text(encoding="utf-8")


def test_it_opens_with_the_answer(read):
    result = CASES["two_classes"]()[0]
    score = result["roc_auc"]
    assert texts(read("two_classes"), "h1") == [
        f"On a new customer, the roc_auc of LogisticRegression is {score.value:.3f} "
        f"(95% interval {score.low:.3f} to {score.high:.3f}), against 0.500 for the baseline."
    ]
    assert texts(read("comparison"), "h1") == [CASES["comparison"]()[0].verdict]
    assert "On the test set, the roc_auc of linear is 0." in read("comparison")


def test_equal_models_are_not_called_ahead():
    verdict = Study(*numbers()).compare({"a": Ridge(), "b": Ridge()}).verdict
    assert verdict == "a and b have the same rmse: these data cannot tell them apart."


def test_a_finding_that_changes_the_answer_comes_next(read):
    assert re.search(r'</h1>\s*<p class="finding leads"><code>target-leak', read("odd_labels"))
    assert str(CASES["odd_labels"]()[0]).startswith("[target-leak]")


@pytest.mark.parametrize(
    ("name", "wanted", "unwanted"),
    [
        ("regression", ["Residuals", "Learning curve", "Score along alpha", "Against chance"], ["ROC curve"]),
        ("two_classes", ["ROC curve", "Calibration", "Confusion", "Score at each value", "Candidates"], []),
        ("many_classes", ["Confusion", "Class by class"], ["Score by period"]),
        ("time", ["Score by period", "Which rows went where"], ["Paired differences"]),
        ("comparison", ["Paired differences", "Training against validation", "Candidates"], []),
        ("several_outputs", ["Residuals: y", "Residuals: z"], []),
        ("multilabel", ["Precision against recall", "Class by class"], ["Confusion"]),
        ("one_out", ["Calibration"], ["ROC curve"]),
        ("labels_only", ["Confusion"], ["Calibration", "ROC curve", "Training against validation"]),
    ],
)
def test_it_has_the_pictures_that_apply(name, wanted, unwanted, read):
    titles = set(texts(read(name), "h3"))
    assert titles >= set(wanted) and not titles & set(unwanted)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        (
            "two_classes",
            "by stratified 5-fold cross-validation, repeated 3 times. No customer had rows on both",
        ),
        ("two_classes", "roc_auc, computed in each fold and averaged"),
        ("two_classes", "fitted on 480 rows and scored on the test set"),
        ("regression", "rmse, computed over the pooled out-of-fold predictions of each repeat and averaged"),
        ("time", "Training rows preceded the rows that were scored, by at least 60 days"),
        ("comparison", "corrected for all pairs by Holm's method"),
        ("holdout", "holdout validation (40% held out, stratified). Rows were weighted"),
    ],
)
def test_the_methods_say_what_was_done(name, said, read):
    assert said in unescape(read(name))


def test_the_methods_claim_nothing_of_a_model_that_ran_elsewhere():
    study = Study(table(), "y", interval="corrected_t")
    said = methods(Subject(study.score(study.run(Ridge()).predictions)))
    assert "made outside foldwise" in said and "Nadeau and Bengio" in said and "Every step" not in said


def test_it_ends_with_what_repeats_the_run(read):
    page, made = read("comparison"), CASES["comparison"]()[0]["tree"].provenance
    facts = dict(zip(texts(page, "dt"), (texts(page[page.index("<dl>") :], "code")), strict=True))
    assert facts["Command"] == "foldwise run 'my table.csv' --target churn"
    assert facts['Model "tree"'].startswith(
        "tune(DecisionTreeClassifier(random_state=0), grid={'max_depth': [2,"
    )
    assert (facts["Seed"], facts["Data fingerprint"], facts["Plan fingerprint"]) == (
        "0",
        made.data,
        made.plan,
    )
    assert f"numpy {np.__version__}" in facts["Versions"]


def test_the_fingerprints_follow_the_data_and_the_folds():
    def made(frame, **options):
        return Study(frame, "y", **options).run(Ridge()).provenance

    frame = table()
    first, reseeded = made(frame), made(frame, seed=1)
    assert first == made(frame.copy())
    assert (reseeded.data == first.data, reseeded.plan == first.plan) == (True, False)
    for column in ("b", "y"):
        changed = frame.copy()
        changed.loc[7, column] += 1
        assert made(changed).data != first.data


def test_a_model_is_described_alike_in_every_run_and_need_not_pickle():
    def halve(fold, by=2):
        return fold.X_validation[:, 0] / by

    study = Study(*numbers())
    assert pickle.loads(pickle.dumps(study.run(halve))).provenance.model == "halve(by=2)"
    drawn = study.run(fw.tune(Ridge(), {"alpha": loguniform(1, 9)}, trials=2))
    assert "grid={'alpha': loguniform(1, 9)}, trials=2" in drawn.provenance.model


def test_labels_stay_text(read):
    page, comparison = read("odd_labels"), CASES["odd_labels"]()[0]
    for markup in (page, comparison._repr_html_(), comparison[ODD[4]]._repr_html_()):
        assert not re.search("<(script|b|i)>", markup) and "&lt;script&gt;" in markup
    legend = texts(page[page.index("<h3>ROC") : page.index("<h3>Precision")], "text")
    assert set(ODD[:3]) <= set(legend)


def test_its_size_does_not_follow_the_rows(tmp_path):
    few, many = (
        Study(*numbers(rows)).run(Ridge()).report(tmp_path / f"{rows}.html") for rows in (2000, 200_000)
    )
    assert many.stat().st_size < min(1.1 * few.stat().st_size, 2_000_000)


def test_a_metric_that_fails_on_a_constant_only_loses_the_baseline(tmp_path):
    def slope(y, predicted):
        return float(np.cov(y, predicted)[0, 1]) / float(np.ptp(predicted))

    result = Study(*numbers()).run(Ridge(), fw.metric(slope, needs="values", higher_is_better=True))
    assert "he baseline" not in result.report(tmp_path / "r.html").read_text(encoding="utf-8")


def test_the_users_matplotlib_settings_neither_count_nor_change(tmp_path, written):
    result, usual = CASES["labels_only"]()[0], written("labels_only").read_bytes()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert result.report(tmp_path / "r.html").read_bytes() == usual
        assert matplotlib.rcParams["font.size"] == 30


def test_heavy_libraries_wait_and_pyplot_is_never_imported(tmp_path):
    code = """
import sys, foldwise as fw
study = fw.Study([[at] for at in range(20)], [at / 2 for at in range(20)], infer=False)
result = study.run(lambda fold: [0] * len(fold.X_validation))
repr(result)
assert not {"matplotlib", "jinja2"} & set(sys.modules)
result._repr_html_()
assert "matplotlib" not in sys.modules
result.report("report.html")
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_a_saved_result_reports_the_same(tmp_path, written):
    CASES["time"]()[0].save(tmp_path / "saved")
    assert (
        fw.load(tmp_path / "saved").report(tmp_path / "r.html").read_bytes() == written("time").read_bytes()
    )


def test_bad_arguments_are_refused_and_nothing_is_overwritten(tmp_path):
    result, table = CASES["labels_only"]()[0], tmp_path / "table.csv"
    table.write_text("a,b")
    with pytest.raises(fw.InputError, match=r'table\.csv" is not named like one\. End the name in \.html\.'):
        result.report(table)
    assert table.read_text() == "a,b"
    with pytest.raises(
        fw.InputError, match=r"Cannot write .*: No such file or directory\. Choose another path"
    ):
        result.report(tmp_path / "absent" / "r.html")
    with pytest.raises(fw.InputError, match=r"test is not a result on the test set\. Pass what study\.test"):
        result.report(tmp_path / "r.html", test=result)
    with pytest.raises(fw.InputError, match='Did you mean "region"'):
        result.report(tmp_path / "r.html", by="regoin")


def test_a_notebook_shows_the_terminals_numbers():
    result, options = CASES["regression"]()
    assert number(result["r2"].value) in texts(result._repr_html_(), "td")
    assert texts(options["curves"][1]._repr_html_(), "th")[-4:] == ["0.1", "10", "100", "1000"]
    assert "p = 0.01." in options["permutation"]._repr_html_()
    assert "no. 2: C=10" in CASES["two_classes"]()[0].tuning._repr_html_()


def test_a_narrow_terminal_keeps_every_number_and_lines_up_wide_letters(monkeypatch):
    from rich.cells import cell_len

    from foldwise.report import terminal

    comparison = CASES["comparison"]()[0]
    wide = str(comparison)
    monkeypatch.setenv("COLUMNS", "40")
    assert max(map(len, str(comparison).splitlines())) <= 40
    assert sorted(re.findall(r"\d\.\d+", str(comparison))) == sorted(re.findall(r"\d\.\d+", wide))
    assert len(set(map(cell_len, terminal.table(["", "n"], [["日本", 1], ["abc", 2]]).splitlines()))) == 1


def test_a_share_reads_as_none_or_all_only_where_it_is():
    assert list(map(share, [0, 1e-6, 0.004, 0.5, 0.999, 1])) == [
        "0%",
        "<0.01%",
        "0.4%",
        "50%",
        ">99%",
        "100%",
    ]
