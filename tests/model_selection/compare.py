"""Running one call through scikit-learn and through the drop-in."""

import warnings

import numpy as np
import pytest
from sklearn import model_selection as theirs

from foldwise import model_selection as ours


def outcome(call, door):
    """What the call returns or raises, and the kinds of warning that it gives."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call(door)
        except Exception as error:
            result = error
    return result, {(each.category, _headline(each.message)) for each in caught}


def same(call, rtol=1e-8):
    """Both doors return the same, with the same warnings. Gives our result."""
    (expected, warned), (found, warns) = outcome(call, theirs), outcome(call, ours)
    if isinstance(expected, Exception):
        raise expected
    if isinstance(found, Exception):
        raise found
    assert_equal(found, expected, rtol)
    assert warns == warned
    return found


def same_error(call):
    (expected, _), (found, _) = outcome(call, theirs), outcome(call, ours)
    assert isinstance(expected, Exception)
    assert (type(found), _headline(found)) == (type(expected), _headline(expected))


def assert_equal(found, expected, rtol=1e-8):
    if isinstance(expected, theirs.GridSearchCV | theirs.RandomizedSearchCV):
        found, expected = _fitted(found), _fitted(expected)
    assert type(found) is type(expected)
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        for name in (name for name in expected if not name.endswith(("_time", "_time_"))):
            assert_equal(found[name], expected[name], rtol)
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_equal(*pair, rtol)
    elif isinstance(expected, np.ndarray):
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        if expected.dtype.kind == "f" and not np.ma.isMaskedArray(expected):
            np.testing.assert_allclose(found, expected, rtol=rtol, atol=rtol / 100)
        else:
            assert repr(found.tolist()) == repr(expected.tolist())
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=rtol, nan_ok=True)
    else:
        assert repr(found) == repr(expected)


def _fitted(search):
    return {name: value for name, value in sorted(vars(search).items()) if name.endswith("_")}


def _headline(message):
    """A message without the traceback or the array that it quotes."""
    return str(message).partition("Traceback")[0].partition("non-finite: [")[0]
