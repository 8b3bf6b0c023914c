"""Rows of any container, returned as the same kind of container."""

from collections.abc import Mapping, Set
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[Any]


def has_rows(given: Any) -> bool:
    """Whether this has rows that can be counted and taken by position."""
    sized = len(given.shape) > 0 if hasattr(given, "shape") else hasattr(given, "__len__")
    return sized and not isinstance(given, str | bytes | Mapping | Set)


def count_rows(container: Any) -> int:
    return int(container.shape[0]) if hasattr(container, "shape") else len(container)


def take(container: Any, rows: Array) -> Any:
    """A copy of the rows at these positions, so that no model can change the user's data."""
    if container is None:
        return None
    if isinstance(container, np.ndarray):
        # `take` is the faster on contiguous rows, but would first copy any other array whole.
        return container.take(rows, axis=0) if container.flags.c_contiguous else container[rows]
    if sparse.issparse(container):
        return container.tocsr()[rows]
    if hasattr(container, "iloc"):
        return container.take(rows, axis=0) if hasattr(container, "take") else container.iloc[rows]
    frame = nw.from_native(container, eager_only=True, allow_series=True, pass_through=True)
    if frame is not container:
        return frame[rows].to_native()
    if hasattr(container, "shape"):
        return container[rows]
    return [container[row] for row in rows.tolist()]
