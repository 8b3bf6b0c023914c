"""Where scikit-learn is silently wrong, and the drop-in is not."""

import numpy as np
import pytest
import sklearn
from sklearn import model_selection as theirs
from sklearn.callback import ScoringMonitor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge, SGDRegressor
from sklearn.metrics import log_loss, make_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from foldwise import model_selection as ours
from foldwise.errors import InputError
from tests.model_selection.compare import assert_equal, same, same_error

GRID = {"alpha": [1, 9]}
CALLS = {
    "cross_validate": lambda door, *data, **split: door.cross_validate(Ridge(), *data, **split),
    "cross_val_score": lambda door, *data, **split: door.cross_val_score(Ridge(), *data, **split),
    "cross_val_predict": lambda door, *data, **split: door.cross_val_predict(Ridge(), *data, **split),
    "learning_curve": lambda door, *data, **split: door.learning_curve(Ridge(), *data, **split),
    "incremental": lambda door, *data, **split: door.learning_curve(
        SGDRegressor(random_state=0), *data, exploit_incremental_learning=True, **split
    ),
    "validation_curve": lambda door, *data, **split: door.validation_curve(
        Ridge(), *data, param_name="alpha", param_range=[1, 9], **split
    ),
    "permutation_test_score": lambda door, *data, **split: door.permutation_test_score(
        Ridge(), *data, n_permutations=2, **split
    ),
    "GridSearchCV": lambda door, *data, cv, groups: door.GridSearchCV(Ridge(), GRID, cv=cv).fit(
        *data, groups=groups
    ),
    "callbacks": lambda door, *data, cv, groups: (
        door.GridSearchCV(Ridge(), GRID, cv=cv)
        .set_callbacks(ScoringMonitor(scoring="r2"))
        .fit(*data, groups=groups)
        .cv_results_
    ),
}


@pytest.mark.filterwarnings("ignore:The estimator Ridge does not support callbacks")
@pytest.mark.parametrize("name", CALLS)
def test_groups_with_a_number_of_folds_are_kept_whole(name, numbers, groups):
    expected = CALLS[name](theirs, *numbers, cv=theirs.GroupKFold(3), groups=groups)
    assert_equal(CALLS[name](ours, *numbers, cv=3, groups=groups), expected)


def test_a_classifiers_grouped_folds_are_stratified_by_default(classes, groups):
    found = ours.cross_val_score(LogisticRegression(), *classes, groups=groups)
    cv = theirs.StratifiedGroupKFold(5)
    assert_equal(found, theirs.cross_val_score(LogisticRegression(), *classes, groups=groups, cv=cv))


def test_routed_groups_are_kept_whole(numbers, groups):
    expected = theirs.cross_val_score(Ridge(), *numbers, groups=groups, cv=theirs.GroupKFold(3))
    with sklearn.config_context(enable_metadata_routing=True):
        assert_equal(ours.cross_val_score(Ridge(), *numbers, params={"groups": groups}, cv=3), expected)


def test_a_splitter_that_ignores_groups_is_obeyed_and_warns(numbers, groups):
    same(lambda door: door.cross_val_score(Ridge(), *numbers, groups=groups, cv=door.KFold(3)))


def test_too_few_groups(numbers, groups):
    with pytest.raises(InputError) as raised:
        ours.cross_val_score(Ridge(), *numbers, groups=groups % 3)
    assert str(raised.value) == (
        "Cannot make 5 folds from 3 groups. Use cv=3, or pass cv=KFold(5) to let folds divide a group."
    )


@pytest.mark.parametrize("labels", [[None, "a", "b"], [np.nan, 1, 2]])
def test_missing_groups(numbers, labels):
    with pytest.raises(InputError, match="Cannot keep groups whole, as some are missing"):
        ours.cross_val_score(Ridge(), *numbers, groups=np.resize(labels, len(numbers[1])), cv=2)


def test_other_mistakes_beside_groups_get_the_usual_error(numbers, groups):
    same_error(lambda door: door.cross_val_score(Ridge(), *numbers, groups=groups[:2], cv=2))
    same_error(lambda door: door.cross_val_score(Ridge(), *numbers, groups=groups, cv=1))


def test_only_our_search_honours_groups_inside_a_cross_validation(numbers, groups):
    def scores(outer, inner, cv):
        search = inner.GridSearchCV(Ridge(), {"alpha": np.logspace(-2, 1, 12)}, cv=cv)
        return outer.cross_val_score(search, *numbers, cv=3, params={"groups": groups})

    assert_equal(scores(ours, ours, 3), scores(theirs, theirs, theirs.GroupKFold(3)))
    with pytest.warns(UserWarning, match="groups parameter is ignored"):
        assert_equal(scores(ours, theirs, 3), scores(theirs, theirs, 3))


class TestAFoldThatLacksAClass:
    """The tree gets every row wrong, and each fold's columns are one class off from its rows'."""

    y = np.array(list("aabbccdd"))
    X = np.array([0, 0, 0, 1, 1, 2, 2, 2])[:, None]
    cv = theirs.PredefinedSplit([0, 0, 1, 0, 1, 0, 1, 1])
    tree = DecisionTreeClassifier(random_state=0)
    worst = np.log(np.finfo(float).eps)

    @pytest.mark.parametrize(
        "scoring",
        ["neg_log_loss", make_scorer(log_loss, greater_is_better=False, response_method="predict_proba")],
    )
    @pytest.mark.parametrize("keep", [False, True])
    def test_log_loss(self, scoring, keep):
        given = {"cv": self.cv, "scoring": scoring, "return_estimator": keep}
        assert theirs.cross_validate(self.tree, self.X, self.y, **given)["test_score"] == pytest.approx(0)
        assert ours.cross_validate(self.tree, self.X, self.y, **given)["test_score"] == pytest.approx(
            self.worst
        )

    def test_beside_a_callable(self):
        scoring = {"loss": "neg_log_loss", "depth": lambda model, X, y: model.get_depth()}
        found = ours.cross_validate(self.tree, self.X, self.y, cv=self.cv, scoring=scoring)
        assert found["test_loss"] == pytest.approx(self.worst)
        assert found["test_depth"].tolist() == [2, 2]

    def test_auc(self):
        given = {"cv": self.cv, "scoring": "roc_auc_ovo"}
        assert theirs.cross_val_score(self.tree, self.X, self.y, **given).tolist() == [1, 1]
        assert (ours.cross_val_score(self.tree, self.X, self.y, **given) < 0.5).all()

    def test_a_class_that_neither_side_has_changes_nothing(self, classes):
        X, y = classes
        rows = np.flatnonzero(y != 1)
        scoring, cv = ["roc_auc", "neg_log_loss", "neg_brier_score"], [(rows[::2], rows[1::2])]
        same(lambda door: door.cross_validate(LogisticRegression(), X, y, cv=cv, scoring=scoring))


def test_each_of_several_scorers_reads_its_own_positive_class(classes):
    X, y = classes[0], 1 + (classes[1] == 0)
    found = ours.cross_validate(LogisticRegression(), X, y, scoring=["roc_auc", "average_precision"])
    alone = theirs.cross_val_score(LogisticRegression(), X, y, scoring="average_precision")
    assert_equal(found["test_average_precision"], alone)
    together = theirs.cross_validate(LogisticRegression(), X, y, scoring=["roc_auc", "average_precision"])
    assert (together["test_average_precision"] < alone - 0.1).all()


def test_a_warm_start_carries_nothing_between_a_permutations_folds(numbers):
    forest = RandomForestRegressor(3, warm_start=True, random_state=0)
    score, *_ = ours.permutation_test_score(forest, *numbers, n_permutations=1, cv=3)
    assert score == pytest.approx(theirs.cross_val_score(forest, *numbers, cv=3).mean())
    with pytest.warns(UserWarning, match="Warm-start fitting without increasing"):
        leaky, *_ = theirs.permutation_test_score(forest, *numbers, n_permutations=1, cv=3)
    assert leaky > score + 0.05


def test_training_rows_are_scored_as_given_though_a_step_works_in_place(numbers):
    X, y = numbers[0] * 5 + 3, numbers[1]

    def scores(door, copy):
        model = make_pipeline(StandardScaler(copy=copy), RandomForestRegressor(2, random_state=0))
        return door.cross_validate(model, X, y, cv=2, return_train_score=True)

    assert_equal(scores(ours, copy=False), scores(theirs, copy=True))
    assert (scores(theirs, copy=False)["train_score"] != scores(theirs, copy=True)["train_score"]).all()
