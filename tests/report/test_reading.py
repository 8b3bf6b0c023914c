"""What a reader would otherwise misread, and slips in asking for it."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge

import foldwise as fw
from foldwise.report import tables
from foldwise.report.markup import render
from foldwise.report.methods import methods
from foldwise.report.subject import Subject
from tests.report.cases import CASES, Study, table


@pytest.fixture(scope="module")
def study():
    return Study(table(), "y", test=0.2)


@pytest.fixture(scope="module")
def result(study):
    return study.run(fw.tune(Ridge(), {"alpha": [1e6, 1]}))


def test_the_methods_own_up_to_a_leak_that_was_left_in(result):
    frame = table()
    frame = frame.assign(y=frame.y > 0, later=frame.a.where(frame.y > 0))
    leaky = fw.Study(frame, "y")
    leaky.audit(quick=True)
    scored = leaky.run(lambda fold: fold.X_validation["later"].notna().to_numpy())
    assert 'too good, through "later"; this was not corrected' in methods(Subject.of(scored))
    assert "leakage" not in methods(Subject.of(result))


def test_the_methods_own_up_to_oversampling_before_the_split():
    frame = table(600).assign(y=lambda rows: rows.y > 1.5)
    study = fw.Study(frame.take(np.repeat(frame.index, 1 + 3 * frame.y)).reset_index(drop=True), "y")
    study.audit(quick=True)
    assert "prepared as a whole before" in methods(Subject.of(study.run(LogisticRegression())))


def test_the_methods_give_both_shares_of_a_test_set_of_new_groups_later():
    rows = np.arange(400)
    result = Study(table(400), "y", group=rows % 20, time=rows // 20, test=0.2).run(Ridge())
    tested, used = len(result.plan.test_rows), 400 - len(result.plan.gap_rows)
    shares = f"{tested / used:.0%} of the rows that are used, and {tested / 400:.0%} of all."
    assert f"The test set is thus {shares}" in methods(Subject.of(result))


def test_copies_are_not_called_groups():
    frame = table(200)
    copied = fw.Study(frame.take(np.arange(300) % 200).reset_index(drop=True), "y").run(Ridge())
    assert "300 rows, 200 distinct rows" in str(copied)
    assert "Copies of a row were kept on one side" in methods(Subject.of(copied))


def test_the_page_tells_the_final_choice_and_the_permutation_test(study, result, tmp_path):
    final = study.test(fw.tune(Ridge(), {"alpha": [1e6, 1]}))
    shuffled = study.permutation_test(Ridge(), 9)
    page = result.report(tmp_path / "a.html", test=final, permutation=shuffled).read_text(encoding="utf-8")
    for words in ("for the test set chose alpha=1.", "the score with 9 runs", "take the first repeat alone"):
        assert words in page


def test_options_are_not_broken_across_lines_and_the_rest_stays_text():
    empty = dict.fromkeys(["setting", "findings", "notes", "sections"], ())
    facts = [("Command", "run --drop <b>--x")]
    page = render("page.html", task="a", answer=["b"], methods="c", facts=facts, **empty)
    assert 'run <span class="option">--drop</span> &lt;b&gt;--x' in page


def test_a_baseline_near_zero_has_the_decimals_of_the_best(study):
    lines = str(study.compare({"ridge": Ridge(), "mean": DummyRegressor()}, "r2")).splitlines()
    score = next(line for line in lines if line.startswith("mean")).split()[1]
    assert len(score.partition(".")[2]) == 3


def test_tuning_prints_as_a_table(result):
    assert str(result.tuning).startswith("Tuning over 2 candidates chose alpha=1 in")
    assert "no. 0: alpha=1e+06" in str(result.tuning)


def test_a_result_lists_its_metrics(result):
    assert list(result) == ["rmse", "mae", "r2"]
    with pytest.raises(fw.InputError, match='no score "0"'):
        result[0]


def test_a_plan_can_be_sliced(study):
    plan = study.plan
    assert [held.tolist() for _, held in plan[1:3]] == [plan.validation(at).tolist() for at in (1, 2)]
    with pytest.raises(IndexError, match="no split 15 in a plan of 15"):
        plan[15]


@pytest.mark.parametrize("argument", ["curves", "permutation", "test"])
def test_a_wrong_addition_names_the_call_that_gives_it(argument, result, tmp_path):
    with pytest.raises(fw.InputError, match=f"^{argument} .* Pass what study"):
        result.report(tmp_path / "a.html", **{argument: 100})


def test_a_comparison_takes_results_by_name(result):
    for wrong in ([result, result], {"a": Ridge(), "b": Ridge()}):
        with pytest.raises(fw.InputError, match="takes results by name"):
            fw.Comparison.of(wrong)


def test_a_test_of_other_settings_does_not_pass_for_the_validated_model(study, tmp_path):
    page = study.run(Ridge()).report(tmp_path / "a.html", test=study.test(Ridge(9))).read_text("utf-8")
    assert "Finally, Ridge with other settings was fitted" in page and "Ridge(alpha=9" in page


def test_a_tested_model_keeps_its_name_among_models_that_print_alike(study):
    def scaled(by):
        return lambda fold: fold.X_validation.a * by

    comparison = study.compare({"whole": scaled(1), "half": scaled(0.5)})
    assert comparison.best == "whole"
    assert Subject.of(comparison, test=study.test(scaled(0.5), name="half")).tested_name == "half"


def test_a_test_from_another_study_is_refused(result, tmp_path):
    other = Study(table(), "y", test=0.2, seed=1).test(Ridge())
    with pytest.raises(fw.InputError, match=r"^test was scored on other rows .* with the same study\.$"):
        result.report(tmp_path / "a.html", test=other)


def test_a_test_accounts_for_every_row(written):
    assert "42 more rows (3 groups" in str(CASES["final"]()[0])
    page = written("final").read_text("utf-8")
    assert "176 rows left out to keep the test set apart" in page and "Training against test" in page


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([1234567.0, 1234568.0, np.nan], ["1234567", "1234568", "(missing)"]),
        (np.array(["2024-01-01", "2024-02-01", "NaT"], "M8[s]"), ["2024-01-01", "2024-02-01", "(missing)"]),
    ],
)
def test_the_values_of_a_breakdown_are_told_apart(result, values, shown):
    assert [row[0] for row in tables.breakdown(result.by(np.resize(values, 400))).rows] == shown
