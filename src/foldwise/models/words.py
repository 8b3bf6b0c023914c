"""Free text as numbers."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import FunctionTransformer

from foldwise.models.kinds import UNSPACED
from foldwise.models.steps import dense


class Words(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """TF-IDF of the words in two or more training texts, or that many `topics` of it as a dense array.

    scikit-learn's own steps fail on a fold that has no such word, or fewer words than topics.
    """

    def __init__(self, unspaced: bool = False, topics: int | None = None) -> None:
        self.unspaced = unspaced
        self.topics = topics

    def fit(self, X: Any, y: Any = None) -> "Words":
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        tokens = {"analyzer": "char", "ngram_range": (1, 2)} if self.unspaced else {"token_pattern": r"\w+"}
        self.steps_ = [TfidfVectorizer(min_df=2, sublinear_tf=True, **tokens)]
        try:
            words = self.steps_[0].fit_transform(X)
        except ValueError:
            self.steps_ = []
            return self.transform(X)
        if self.topics is None:
            return words
        few = words.shape[1] <= self.topics
        self.steps_.append(FunctionTransformer(dense) if few else topics(self.topics))
        return self.steps_[1].fit_transform(words)

    def transform(self, X: Any) -> Any:
        for step in self.steps_:
            X = step.transform(X)
        return X if self.steps_ else np.zeros((len(X), 1))


def topics(count: int) -> TruncatedSVD:
    return TruncatedSVD(count, n_iter=2, random_state=0)


def is_unspaced(text: pd.Series) -> bool:
    return bool(text.dropna().iloc[:100].astype("string").str.contains(UNSPACED).mean() > 0.5)
