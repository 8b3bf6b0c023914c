"""Texts tokenised once. Each fold takes its vocabulary and its idf from its own training rows."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import partial
from itertools import count
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import sklearn
from scipy import sparse

from foldwise.candidate import Step
from foldwise.data import Array, Data, take
from foldwise.request import Request
from foldwise.shortcuts import rules
from foldwise.shortcuts.prefixes.rows import Rows
from foldwise.shortcuts.prefixes.sharing import draws

_TOKENS = ("input", "encoding", "decode_error", "strip_accents", "lowercase", "preprocessor", "tokenizer")
_ANALYSIS = ("analyzer", "stop_words", "token_pattern", "ngram_range", "vocabulary")
_COUNTING = ("min_df", "max_df", "max_features", "binary", "dtype")
_WEIGHTING = ("norm", "use_idf", "smooth_idf", "sublinear_tf")
KNOWN = frozenset(_TOKENS + _ANALYSIS + _COUNTING + _WEIGHTING)

# Not a shortcut's state, which would keep the folds out of worker processes: each process counts for itself.
_counted: WeakKeyDictionary[Data, dict[Hashable, Any]] = WeakKeyDictionary()
_lock = Lock()
_KEPT = 4  # tokenisations, where a search tries several


def countable(step: Step, request: Request) -> bool:
    """Whether this first step is a vectoriser that is cheaper to serve from the counts of all texts."""
    if step.label not in ("sklearn.CountVectorizer", "sklearn.TfidfVectorizer"):
        return False
    params, plan = step.params, request.plan
    return (
        params.keys() <= KNOWN
        and params["input"] == "content"
        and params["vocabulary"] is None
        and rules.flag(params["binary"])
        and params["dtype"] in (np.float64, np.float32, np.int64 if "norm" not in params else np.float64)
        and all(_is_limit(params[name]) for name in ("min_df", "max_df"))
        and (params["max_features"] is None or rules.count(params["max_features"]))
        and len(getattr(request.data.X, "shape", [0])) == 1
        and plan.train_sizes.sum() + plan.validation_sizes.sum() >= len(request.data)
    )


def forget(data: Data) -> None:
    with _lock:
        _counted.pop(data, None)


def vectorise(step: Step, data: Data, trained: Array, scored: list[Array]) -> Rows | None:
    """The step's output for the training and the scored rows, to the bit. None: fit the step itself."""
    counts = _counts(step, data)
    if counts is None:
        return None
    train = _typed(counts[trained], step)
    terms = _vocabulary(train, step)
    if not len(terms):
        return None
    train = _by_first_use(train)[:, terms]
    others = tuple(_typed(counts[rows], step)[:, terms].sorted_indices() for rows in scored)
    if "norm" not in step.params:
        return Rows(train, others)
    from sklearn.feature_extraction.text import TfidfTransformer

    weighting = TfidfTransformer(**{name: step.params[name] for name in _WEIGHTING}).fit(train)
    weigh = partial(weighting.transform, copy=False)
    return Rows(weigh(train), tuple(map(weigh, others)))


def _counts(step: Step, data: Data) -> Any:
    key = step.key(*_COUNTING, *_WEIGHTING)
    with _lock:
        held = _counted.setdefault(data, {})
        if key not in held:
            if len(held) == _KEPT:
                del held[next(iter(held))]
            before = draws(step)
            try:
                vectoriser = step.build().set_params(min_df=1, max_df=1.0)
                counts = _count(data.X, vectoriser.build_analyzer())
                # A real fit on one text gives scikit-learn's own errors and warnings about the parameters.
                vectoriser.fit_transform(take(data.X, np.diff(counts.indptr).argmax(keepdims=True)))
            except Exception:  # a fold without the faulty text may still be fitted
                counts = None
            # The key holds the step's address, which stays its own only while the step is kept.
            held[key] = step, counts if draws(step) == before else None
        return held[key][1]


def _count(texts: Any, analyse: Any) -> Any:
    """Texts x terms, the terms sorted, and each row's entries in the order in which its text has them."""
    numbers: defaultdict[Any, int] = defaultdict(count().__next__)
    terms: list[int] = []
    times: list[int] = []
    ends = [0]
    for text in texts:
        found = Counter(iter(analyse(text)))
        terms += map(numbers.__getitem__, found)
        times += found.values()
        ends.append(len(terms))
    index = sparse.get_index_dtype(maxval=len(terms))
    ranks = np.argsort([numbers[term] for term in sorted(numbers)]).astype(index)
    arrays = np.array(times, np.intc), ranks[np.array(terms, index)], np.array(ends, index)
    return sparse.csr_array(arrays, shape=(len(ends) - 1, len(numbers)))


def _typed(counts: Any, step: Step) -> Any:
    kind = sparse.csr_array if sklearn.get_config()["sparse_interface"] == "sparray" else sparse.csr_matrix
    values = np.ones_like(counts.data) if step.params["binary"] else counts.data
    return kind((values.astype(step.params["dtype"]), counts.indices, counts.indptr), shape=counts.shape)


def _vocabulary(train: Any, step: Step) -> Array:
    """The terms that these training rows keep."""
    low, high = (
        limit if rules.count(limit) else limit * train.shape[0]
        for limit in (step.params["min_df"], step.params["max_df"])
    )
    texts = np.bincount(train.indices, minlength=train.shape[1])
    terms = np.flatnonzero((texts > 0) & (texts >= low) & (texts <= high))
    most = step.params["max_features"]
    if most is None or len(terms) <= most:
        return terms
    # The same unstable sort of the same numbers as in scikit-learn, so that ties fall alike.
    totals = np.asarray(train.sum(axis=0)).ravel()[terms]
    return np.sort(terms[np.argsort(-totals)[:most]])


def _by_first_use(train: Any) -> Any:
    """Order each row as a fitted vectoriser does. It sets how norms round, and trees can tell."""
    first = np.full(train.shape[1], train.nnz, train.indices.dtype)
    np.minimum.at(first, train.indices, np.arange(train.nnz, dtype=first.dtype))
    shape = train.shape[0], train.nnz
    ordered = type(train)((train.data, first[train.indices], train.indptr), shape=shape).sorted_indices()
    return type(train)((ordered.data, train.indices[ordered.indices], train.indptr), shape=train.shape)


def _is_limit(value: Any) -> bool:
    return rules.count(value) if rules.whole(value) else rules.share(value)
