"""Which of a fold's rows a model may be given in one call."""

from itertools import pairwise
from typing import Any

import numpy as np

from foldwise.candidate import all_parts, label, library
from foldwise.request import Fold, Request

_ROW_BY_ROW = {"builtins", "numpy", "sklearn", "imblearn", "lightgbm", "xgboost", "foldwise"}
_SOLVED_TOGETHER = {"sklearn.NMF", "sklearn.MiniBatchNMF"}


def calls(tile: Request, fold: Fold) -> list[slice]:
    """Runs of `fold.rows`: each split's validation rows, and then each split's training rows.

    A model may look at all the rows in a call, as a step that ranks or centres them does. Only one that is
    known not to takes a sample of training rows along with the validation rows.
    """
    if len(fold.splits) == 1 and (
        tile.training == "none" or (tile.training == "sample" and _row_by_row(tile))
    ):
        return [slice(0, len(fold.rows))]
    ends = np.cumsum(tile.scored.sizes[tile.segments(fold.splits)])
    return [slice(*bounds) for bounds in pairwise([0, *ends.tolist()])]


def _row_by_row(tile: Request) -> bool:
    return all(map(_known, all_parts(tile.candidates)))


def _known(part: Any) -> bool:
    if callable(part) and not isinstance(part, type | np.ufunc):
        return str(getattr(part, "__module__", "")).startswith("foldwise.")
    return library(part) in _ROW_BY_ROW and label(part) not in _SOLVED_TOGETHER
