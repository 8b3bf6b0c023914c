"""How often the audit errs on generated tables, and what inference and an audit cost on a large one.

python -m benchmarks.audit rates [--tables 16] [--seed 2000] [--only KIND]
python -m benchmarks.audit timings [--rows 1000000]
"""

import argparse
import zlib

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, TimeSeriesSplit, cross_val_score

from benchmarks.audit_tables import CLEAN, LEAKY, Draft
from benchmarks.timing import race
from foldwise import audit, models
from foldwise.data.declare import declare
from foldwise.engine import Engine
from foldwise.splits import make_plan

MOVED = 0.1


def drafted(maker, seed):
    draft = Draft(np.random.default_rng([seed, zlib.crc32(maker.__name__.encode())]))
    maker(draft)
    draft.target()
    return draft


def examined(draft):
    """The inferred study and its audit, as `foldwise run` makes it."""
    inferred = audit.infer_plan(declare(draft.X, draft.y))
    return inferred, audit.audit(Engine(1), *inferred, quick=True)


def flattery(draft):
    """How far the planted leak moves R² or AUC, by scikit-learn alone and from what was planted."""
    X, y = draft.X.copy(), draft.y
    for name in X.select_dtypes(exclude="number"):
        X[name] = pd.factorize(X[name], sort=True)[0]
    kind = HistGradientBoostingClassifier if draft.classes else HistGradientBoostingRegressor
    model = kind(max_iter=25, learning_rate=0.3, max_bins=127)
    plain = (StratifiedKFold if draft.classes else KFold)(3, shuffle=True, random_state=0)

    def score(X, y, cv, groups=None):
        scoring = "roc_auc" if draft.classes else "r2"
        return np.nanmean(cross_val_score(model, X, y, cv=cv, groups=groups, scoring=scoring))

    if draft.leaking:
        honest = score(X.drop(columns=draft.leaking), y, plain)
    elif draft.real is not None:
        honest = score(X.iloc[draft.real], y[draft.real], plain)
    else:
        honest = score(X, y, GroupKFold(3) if draft.order is None else TimeSeriesSplit(3), draft.groups)
    return score(X, y, plain) - honest


def false_alarms(kinds, seeds):
    for kind in kinds:
        for seed in seeds:
            inferred, found = examined(drafted(CLEAN[kind], seed))
            yield {
                "kind": kind,
                "tables": 1,
                "split changed": inferred.data.structured,
                "leak": bool(found.leaks),
            }


def detections(kinds, seeds):
    for kind in kinds:
        maker, codes = LEAKY[kind]
        for draft in (drafted(maker, seed) for seed in seeds):
            if flattery(draft) >= MOVED:
                found = [each for each in examined(draft)[1] if each.code in codes.split()]
                obeyed = any(each.obeyed for each in found)
                yield {"kind": kind, "tables": 1, "obeyed": obeyed, "obeyed or reported": bool(found)}


def rates(tables, seed, only):
    for measure, kinds in ((false_alarms, CLEAN), (detections, LEAKY)):
        chosen = [kind for kind in kinds if not only or kind in only]
        if rows := list(measure(chosen, range(seed, seed + tables))):
            counts = pd.DataFrame(rows).groupby("kind", sort=False).sum()
            counts.loc["all"] = counts.sum()
            print(counts.to_string(), end="\n\n", flush=True)


def large_tables(rows):
    """Each with its name, its target, and the most Ridge fits that inference may take."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 50))
    y = X[:, :5].sum(axis=1) + rng.normal(size=rows)
    yield "clean array", X, y, 1
    frame = pd.DataFrame(X).add_prefix("v")
    yield "clean frame", frame, y, 1
    yield "clean, rounded", frame.round(1), y, 1
    codes = rng.integers(0, rows // 20, rows)
    mixed = {
        "order": pd.Series(np.arange(rows)).map("A-{}".format),
        "user_id": rng.permutation(codes),
        "kind": pd.Series(rng.integers(0, 40, rows)).map("k{}".format),
        "stamp": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 10**8, rows), "s"),
    }
    yield "clean, with codes and dates", frame.iloc[:, :46].assign(**mixed), y, 1
    yield "customers", frame.assign(v49=codes).rename(columns={"v49": "customer"}), y + y[codes], 5
    visits = pd.Series(np.arange(rows)).astype(str) + "_C" + pd.Series(codes).astype(str)
    yield "customers in a suffix", frame.iloc[:, :49].assign(visit=visits), y + 2 * y[codes], 5
    walk = rng.normal(size=rows).cumsum()
    days = np.arange(rows) * 1000 // rows
    dated = frame.drop(columns="v49").assign(date=pd.Timestamp("2020") + pd.to_timedelta(days, "D"))
    yield "days", dated, y + walk[days] / 5, 5
    copied = np.where(rng.random(rows) < 0.2, rng.integers(0, rows, rows), np.arange(rows))
    yield "copies", X[copied], y[copied], 5


def timings(rows):
    for name, X, y, allowed in large_tables(rows):
        print(f"{name}: {timed(X, y)}; at most {allowed} and 3", flush=True)


def timed(X, y):
    data = declare(X, y)
    numbers = X.select_dtypes("number") if isinstance(X, pd.DataFrame) else X
    rivals = {"ridge": lambda: Ridge().fit(numbers, y), "plain": lambda: make_plan(data)}
    seconds, outcomes = race(rivals | {"infer_plan": lambda: audit.infer_plan(data)})
    added = seconds["infer_plan"] - seconds["plain"]
    trees, folds = models.builtin("trees", data), KFold(5, shuffle=True, random_state=0)
    full = {
        "audit": lambda: audit.audit(Engine(), *outcomes["infer_plan"]),
        "trees": lambda: cross_val_score(trees, X, y, cv=folds),
    }
    seconds |= race(full, rounds=1)[0]
    return (
        f"inference adds {added:.3f} s, {added / seconds['ridge']:.2f} Ridge fits; "
        f"the audit takes {seconds['audit']:.1f} s, {seconds['audit'] / seconds['trees']:.2f} runs of trees"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["rates", "timings"])
    parser.add_argument("--tables", type=int, default=16, help="of each kind")
    parser.add_argument("--seed", type=int, default=2000)
    parser.add_argument("--only", action="append", metavar="KIND")
    parser.add_argument("--rows", type=int, default=1_000_000)
    given = parser.parse_args()
    if given.what == "rates":
        rates(given.tables, given.seed, given.only)
    else:
        timings(given.rows)


if __name__ == "__main__":
    main()
