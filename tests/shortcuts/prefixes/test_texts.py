import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline

from foldwise.candidate import Step
from foldwise.engine import Engine
from foldwise.shortcuts.prefixes import texts
from tests.shortcuts.oracle import assert_exact, assert_like_refit, make_request


def corpus(rows=60):
    rng = np.random.default_rng(0)
    words = np.array(["the", "and", "Café", *(f"w{number}" for number in rng.permutation(200))])
    y = np.arange(rows) % 2
    docs = [" ".join(words[(rng.zipf(1.3, rng.integers(3, 30)) + label) % len(words)]) for label in y]
    return ["", *docs[1:]], y


def bayes(vectoriser):
    return Pipeline([("text", vectoriser), ("model", MultinomialNB())])


@pytest.mark.parametrize(
    "vectoriser",
    [
        CountVectorizer(),
        CountVectorizer(binary=True, max_features=25),
        CountVectorizer(analyzer="char_wb", ngram_range=(2, 3), max_df=20),
        TfidfVectorizer(),
        TfidfVectorizer(max_features=40, ngram_range=(1, 2)),
        TfidfVectorizer(max_features=40, dtype=np.float32, sublinear_tf=True),
        TfidfVectorizer(min_df=2, max_df=0.5, stop_words="english", strip_accents="unicode"),
        TfidfVectorizer(min_df=0.05, smooth_idf=False, norm="l1"),
        TfidfVectorizer(analyzer=str.split, use_idf=False, norm=None),
    ],
    ids=repr,
)
@pytest.mark.parametrize("interface", ["spmatrix", "sparray"])
def test_a_fold_gets_the_real_vectorisers_matrices_to_the_bit(vectoriser, interface):
    X, y = corpus()
    train = np.random.default_rng(1).integers(0, 45, 50)  # unordered, with repeats
    request = make_request(bayes(vectoriser), X, y, cv=[(train, np.arange(40, 60))])
    (fold,), step = request.folds(), Step("text", vectoriser)
    assert texts.countable(step, request)
    with sklearn.config_context(sparse_interface=interface):
        real = step.build()
        expected = real.fit_transform([X[i] for i in train]), real.transform([X[i] for i in fold.rows])
        rows = texts.vectorise(step, request.data, fold.train, [fold.rows])
        found = rows.train, *rows.scored
    for ours, theirs in zip(found, expected, strict=True):
        assert (type(ours), ours.shape) == (type(theirs), theirs.shape)
        for array in ("data", "indices", "indptr"):
            np.testing.assert_array_equal(getattr(ours, array), getattr(theirs, array), strict=True)


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series])
def test_texts_are_tokenised_once_for_all_folds_and_limits(container):
    X, y = corpus()
    seen = []

    def analyse(text):
        seen.append(text)
        return text.split()

    steps = [("text", CountVectorizer(analyzer=analyse)), ("idf", TfidfTransformer())]
    grid = {"text__min_df": [1, 2], "idf__use_idf": [True, False], "model__C": [1, 10]}
    model = Pipeline([*steps, ("model", LogisticRegression())])
    request = make_request(model, container(X), y, grid=grid, cv=3)
    Engine(1).run(request)
    assert len(seen) == len(X) + 1  # and one text again, for scikit-learn's checks
    assert_exact(request, "prefixes")


def test_texts_changed_between_runs_are_counted_anew():
    X, y = corpus()
    request = make_request(bayes(CountVectorizer()), X, y, cv=2)
    assert_exact(request, "prefixes")
    X.reverse()
    assert_exact(request, "prefixes")


@pytest.mark.parametrize(
    "params",
    [
        {"min_df": 1000},
        {"min_df": 0},
        {"max_df": 1.5},
        {"min_df": 5, "max_df": 2},
        {"max_features": 0},
        {"norm": "l3"},
        {"binary": "yes"},
        {"ngram_range": (2, 1)},
        {"lowercase": 3},
    ],
    ids=str,
)
def test_bad_parameters_fail_as_in_scikit_learn(params):
    found = assert_like_refit(make_request(bayes(TfidfVectorizer(**params)), *corpus(), cv=2))
    assert len(found.failures) == 2
    assert all(isinstance(failure.error, ValueError) for failure in found.failures.values())


def test_a_missing_text_fails_only_the_folds_that_hold_it():
    X, y = corpus()
    X[59] = np.nan
    cv = [(np.arange(40), np.arange(40, 50)), (np.arange(20, 60), np.arange(20))]
    assert assert_like_refit(make_request(bayes(TfidfVectorizer()), X, y, cv=cv)).failures.keys() == {(0, 1)}


def test_scikit_learns_warnings_reach_the_user():
    with pytest.warns(UserWarning, match="'token_pattern' will not be used"):
        Engine(1).run(make_request(bayes(TfidfVectorizer(tokenizer=str.split)), *corpus(), cv=2))


def test_subclasses_and_fixed_vocabularies_are_really_fitted():
    class Reversed(CountVectorizer):
        def transform(self, texts):
            return super().transform(texts)[:, ::-1]

    for vectoriser in (Reversed(), CountVectorizer(vocabulary=["the", "and", "w3"])):
        request = make_request(bayes(vectoriser), *corpus(), cv=2, grid={"model__alpha": [1, 2]})
        assert not texts.countable(Step("text", vectoriser), request)
        assert_exact(request, "prefixes")


def test_every_parameter_of_the_vectorisers_is_known():
    assert TfidfVectorizer().get_params().keys() == texts.KNOWN >= CountVectorizer().get_params().keys()
