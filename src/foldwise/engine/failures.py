"""Putting a failed fit into words."""

from typing import Any

import narwhals as nw

from foldwise.errors import FoldwiseError
from foldwise.predictions import Cell, Failure
from foldwise.request import Request
from foldwise.text import listed, plain, quote


def describe_failure(request: Request, cell: Cell, failure: Failure) -> str:
    where = request.plan.split_name(request.splits[cell[1]])
    cause = "\n".join(map(plain, str(failure.error).strip().splitlines())).rstrip(".")
    params = ", ".join(f"{name}={plain(value)}" for name, value in request.candidates[cell[0]].params.items())
    failed = f"The model{f' with {params}' if params else ''} failed to {failure.stage} in {where}"
    if isinstance(failure.error, FoldwiseError):  # which gives its own remedy
        return f"{failed}: {cause}."
    return f"{failed}: {type(failure.error).__name__}: {cause}. {_remedy(request.data.X, cause)}"


def _remedy(X: Any, cause: str) -> str:
    table = nw.from_native(X, eager_only=True, pass_through=True)
    schema = table.schema if table is not X else {}
    texts = [name for name, kind in schema.items() if kind in (nw.String, nw.Categorical, nw.Enum)]
    if texts and "convert string" in cause:
        return f"Encode {listed(map(quote, texts))} in a pipeline, or leave text columns out with drop=."
    return "Mend the model, or the rows that it cannot take."
