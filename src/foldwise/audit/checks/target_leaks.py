"""`target-leak`: columns that are tied to the target by a rule. Strength alone is no leak."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np
import pandas as pd

from foldwise.audit import thresholds
from foldwise.audit.checks import target_formulas
from foldwise.audit.checks import target_rules as rules
from foldwise.audit.suspect import Suspect
from foldwise.audit.table import statistics
from foldwise.audit.table.numeric import coded
from foldwise.audit.table.view import TableView
from foldwise.data import Array, Groups

_ROWS = 5_000
_MOST_TARGETS, _MOST_COLUMNS, _MOST_LEVELS = 10, 2_000, 50
_FEW_LEVELS = 12  # whole numbers with no more are codes
_COMBINED = {2: 30, 3: 12}  # how many columns are tried in pairs, and in threes
_LIKELIEST = 6  # numbers, which are tried with each operation
_OPERATIONS = {"sum": np.add, "difference": np.subtract, "product": np.multiply, "ratio": np.divide}

Tie = tuple[tuple[int, ...], str]  # columns, and the sentence that says how they give the target away


def find(view: TableView, entity: Groups | None) -> Suspect | None:
    assert view.truth is not None
    if view.sparse:
        return None
    roles = {*(entity.names if entity else ())}
    columns = np.union1d(view.varying[:_MOST_COLUMNS], [at for at in view.row_ids if at < view.width])
    columns = np.array([at for at in columns.astype(int) if view.labels([at])[0] not in roles], np.intp)
    targets = view.truth.values.reshape(len(view.data), -1).T[:_MOST_TARGETS]
    ties = dict(_sources(view, targets))
    columns = np.setdiff1d(columns, [at for (at,) in ties])
    ties |= (tie for y in targets for tie in _ties(view, _sample(view, y, entity), columns, y))
    if not (leaking := sorted({at for tied in ties for at in tied})):
        return None
    them = "it" if len(leaking) == 1 else "them"
    fix = view.argument("drop", leaking) if view.named else None
    return Suspect(
        "target-leak",
        view.labels(leaking),
        "strong",
        " ".join(list(dict.fromkeys(ties.values()))[:5]),
        f"Unless you will know {them} when you predict, {f'use {fix}' if fix else f'leave {them} out'}.",
        fix,
        drop=tuple(leaking),
        honest=f"without {them}",
    )


def _sources(view: TableView, targets: Array) -> Iterator[Tie]:
    """A target such as `np.log(table.y)` keeps its column's name. With that sign, a few rows are enough."""
    assert view.truth is not None
    rows, features = view.draw(_ROWS), view.labels(range(view.width)) if view.named else ()
    for name, y in zip(view.truth.names, targets, strict=False):
        if name in features and rules.follows(
            y[rows], view.numbers(rows, [at := features.index(name)])[:, 0]
        ):
            yield (at,), f"The target was made from {view.show([at])}, which is still a feature."


def _sample(view: TableView, y: Array, entity: Groups | None) -> Array:
    """An entity's rows with one target count once, since anything that tells the entity tells that target."""
    rows = view.draw(_ROWS)
    if view.truth and view.truth.task != "regression":
        scarce = np.bincount(y[view.rows]) < len(view.rows) / 50
        rows = np.union1d(rows, view.draw(_ROWS // 10, view.rows[scarce[y[view.rows]]]))
    if entity:
        rows = rows[~pd.DataFrame({"entity": entity.codes[rows], "y": y[rows]}).duplicated().to_numpy()]
    return view.rng().permutation(rows)


def _ties(view: TableView, rows: Array, columns: Array, target: Array) -> Iterator[Tie]:
    assert view.truth is not None
    if len(rows) < thresholds.FEWEST_ROWS or not len(columns) or not np.ptp(y := target[rows]):
        return
    values = dict(zip(columns.tolist(), view.numbers(rows, columns).T, strict=True))
    classes = view.truth.task != "regression" or len(np.unique(y)) <= min(_MOST_LEVELS, len(y) / 10)
    alone = (_of_class if classes else _of_quantity)(view, values, coded(y) if classes else y)
    for tied, how in alone:
        values = {at: each for at, each in values.items() if at not in tied}
        yield tied, how
    if classes:
        yield from _of_categories(view, values, coded(y))
    if view.truth.task == "regression" or view.data.undecided:
        numbers = {at: each for at, each in values.items() if view.kinds[at] == "number"}
        quantity = y if view.truth.classes is None else view.truth.classes[y].astype(float)
        for tied, how in target_formulas.find(numbers, quantity):
            yield tied, f"The target is {how} {view.show(tied)}."


def _of_class(view: TableView, values: dict[int, Array], y: Array) -> Iterator[Tie]:
    implied = []
    for at, column in values.items():
        number, shown, missing = view.kinds[at] == "number", view.show([at]), np.isnan(column)
        codes = coded(column)
        few = codes.max() < max(_MOST_LEVELS, y.max() + 1)
        # A measurement with many values sorts classes well by strength, so only a perfect rule counts.
        label = view.kinds[at] == "text" or codes.max() <= max(y.max() + 1, _FEW_LEVELS * view.whole[at])
        if missing.any() and (fixed := rules.fixed_side(missing, y)):
            state, share = fixed
            yield (at,), f"Where {shown} is {state}, {share:.0%} of the rows have the same target."
        elif few and (
            rules.all_but_fixes(codes, y) if label else view.whole[at] and rules.is_lookup(codes, y)
        ):
            yield (at,), f"The value of {shown} all but fixes the target."
        elif few and rules.errors_saved(y, codes) >= thresholds.FAIRLY_EXACT:
            implied.append(at)
        elif not (few or number) and rules.all_but_fixes((codes == np.bincount(codes).argmax()) * 1, y):
            yield (at,), f"Whether {shown} holds its commonest value all but fixes the target."
        elif number and not view.is_serial(at) and rules.is_cut(column[~missing], y[~missing], len(y)):
            yield (at,), f"The target is {shown} cut into ranges."
        elif number and rules.left_within(column[~missing], y[~missing]) <= thresholds.LEFT_BY_CLASS:
            yield (at,), f"The target all but fixes the value of {shown}."
    if implied:
        yield tuple(implied), f"The target fixes the value of {view.show(implied)}."


def _of_quantity(view: TableView, values: dict[int, Array], y: Array) -> Iterator[Tie]:
    for at, column in values.items():
        shown, missing = view.show([at]), np.isnan(column)
        if missing.any() and rules.is_cut(y, missing, len(y), thresholds.FAIRLY_EXACT):
            yield (at,), f"Whether {shown} is missing follows from the size of the target."
        elif view.levels[at] <= min(_MOST_LEVELS, len(y) / 5):
            if rules.is_cut(y, coded(column), len(y), thresholds.FAIRLY_EXACT):
                yield (at,), f"The values of {shown} are the target cut into ranges."
        elif view.kinds[at] == "number" and not view.is_serial(at) and rules.is_rescaled(column, y):
            yield (at,), f"The target is {shown} on another scale."


def _of_categories(view: TableView, values: dict[int, Array], y: Array) -> Iterator[Tie]:
    """Two or three columns whose values together fix the class."""
    codes = {at: coded(values[at]) for at in values if view.levels[at] <= _FEW_LEVELS and view.whole[at]}
    likeliest = sorted(codes, key=lambda at: -rules.errors_saved(codes[at], y))
    for size, most in _COMBINED.items():
        for tied in combinations(sorted(likeliest[:most]), size):
            cells = np.ravel_multi_index([codes[at] for at in tied], [codes[at].max() + 1 for at in tied])
            if rules.errors_saved(cells, y) >= thresholds.EXACT:
                yield tied, f"The values of {view.show(tied)} together fix the target."
                return
    numbers = {at: values[at] for at in values if view.kinds[at] == "number" and at not in codes}
    if y.max() == 1:
        yield from islice(_of_two_numbers(view, numbers, y), 1)


def _of_two_numbers(view: TableView, values: dict[int, Array], y: Array) -> Iterator[Tie]:
    """Two classes that come from comparing two columns, or from a threshold on what they make together."""
    scaled = statistics.standardised(np.column_stack([y, *values.values()]))
    strength = dict(zip(values, np.abs(scaled[:, 0] @ scaled[:, 1:]) / len(y), strict=True))
    # Between classes that lie well apart, some pair will draw the line by luck.
    strong = {at for at in values if strength[at] >= thresholds.APART}
    for pair in combinations(list(values)[: _COMBINED[2]], 2):
        if strong <= {*pair} and rules.is_comparison(values[pair[0]] - values[pair[1]], y):
            yield pair, f"The target says which of {view.show(pair)} is the greater."
    likeliest = [] if strong else sorted(values, key=strength.__getitem__)[-_LIKELIEST:]
    for pair in combinations(sorted(likeliest), 2):
        for noun, combine in _OPERATIONS.items():
            with np.errstate(all="ignore"):
                known = np.isfinite(made := combine(values[pair[0]], values[pair[1]]))
            if rules.is_cut(made[known], y[known], len(y), 1):
                yield pair, f"The target is a threshold on the {noun} of {view.show(pair)}."
