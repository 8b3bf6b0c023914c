"""Small tables with one known thing in each."""

import numpy as np
import pandas as pd

from foldwise import audit
from foldwise.data.declare import declare
from foldwise.engine import Engine


def plain(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    return table.assign(y=table["a"] + rng.normal(size=rows))


def customers(count=40, each=8, name="customer", traits=4):
    """Rows of a customer are alike, and share an effect that no other customer's rows foretell."""
    rng = np.random.default_rng(1)
    codes = rng.permutation(np.arange(count).repeat(each))
    table = plain(len(codes))
    for at in range(traits):
        table[f"trait{at}"] = rng.normal(size=count)[codes] + rng.normal(size=len(codes)) / 10
    table["y"] += 3 * rng.normal(size=count)[codes]
    return table.assign(**{name: codes})


def series(rows=400):
    table = plain(rows)
    table["y"] += 2 * np.random.default_rng(2).normal(size=rows).cumsum()
    return table.assign(when=pd.date_range("2021-01-01", periods=rows)).sample(frac=1, random_state=0)


def copied():
    table = plain(200)
    return pd.concat([table, table[:150]], ignore_index=True)


def inferred(table, target="y", cv=None, test=None, **roles):
    return audit.infer_plan(declare(table, target, **roles), cv, test)


def audited(table, target="y", **options):
    return audit.audit(Engine(1), *inferred(table, target, **options), quick=True)


def codes(findings):
    return [finding.code for finding in findings]


def whole(plan, groups):
    groups = np.asarray(groups)
    return all(set(groups[train]).isdisjoint(groups[held]) for train, held in plan)


def forward(plan, when):
    when = np.asarray(when)
    return all(when[train].max() < when[held].min() for train, held in plan)
