"""Columns that the built-in models derive from the user's, such as the parts of a date."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foldwise.shortcuts.moments.table.recipe import Recipe


def with_derived(recipe: Recipe, X: Any) -> tuple[Recipe, Any]:
    """Run each branch's function once for all folds, and point the branch at what it puts out."""
    branches = list(recipe.branches)
    for at, branch in enumerate(branches):
        if branch.function:
            derived = np.asarray(branch.function.build().fit_transform(X.iloc[:, list(branch.columns)]))
            branches[at] = replace(
                branch, function=None, columns=range(X.shape[1], X.shape[1] + derived.shape[1])
            )
            X = pd.concat([X, pd.DataFrame(derived, X.index)], axis=1, ignore_index=True)
    return replace(recipe, branches=tuple(branches)), X
