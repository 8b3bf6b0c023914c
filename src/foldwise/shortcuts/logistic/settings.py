"""The models that are served. A value that scikit-learn would refuse, or warn about, is left for it to."""

from math import inf

from foldwise.shortcuts.rules import STANDARD_SCALER, Rules, among, amount, flag, seed, whole

RULES: dict[str, Rules] = {
    "sklearn.StandardScaler": STANDARD_SCALER,
    "sklearn.LogisticRegression": {
        "solver": among("lbfgs"),
        "C": lambda value: value == inf or (amount(value) and value > 0),
        "tol": amount,
        "max_iter": lambda value: whole(value) and value >= 0,
        "fit_intercept": flag,
        "class_weight": lambda value: isinstance(value, dict) or among(None, "balanced")(value),
        "l1_ratio": lambda value: amount(value) and value == 0,
        "penalty": among("deprecated"),
        "dual": among(False),
        "n_jobs": among(None),
        "verbose": among(0, False),
        # These three have no effect on a first fit by this solver.
        "warm_start": flag,
        "intercept_scaling": lambda value: amount(value) and value > 0,
        "random_state": seed,
    },
}
