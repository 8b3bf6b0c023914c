"""One's own training function, against another program's predictions on the same fold file."""

import numpy as np
import pandas as pd

import foldwise as fw

# A made-up table.
rng = np.random.default_rng(0)
table = pd.DataFrame({"patient": np.repeat(np.arange(60), 5), "dose": rng.uniform(0, 3, 300)})
table["response"] = np.sin(table["dose"]) + rng.normal(0, 0.2, 300)

study = fw.Study(table, target="response", group="patient", cv=fw.kfold(5, repeats=1))
study.plan.save("folds.csv")


def polynomial(fold):
    """Takes the degree that does best on the stopping rows, which are whole patients."""
    x, y, (fit, stop) = fold.X_train["dose"].to_numpy(), fold.y_train, fold.stopping
    curves = [np.polynomial.Polynomial.fit(x[fit], y[fit], degree) for degree in range(1, 6)]
    best = min(curves, key=lambda curve: np.mean((curve(x[stop]) - y[stop]) ** 2))
    return best(fold.X_validation["dose"].to_numpy())


# What a colleague would do in R: read the folds, fit a line for each, and write its predictions.
folds = pd.read_csv("folds.csv")
for _, held in folds.groupby("repeat_0"):
    train = table.drop(held["row"])
    line = np.polyfit(train["dose"], train["response"], 1)
    folds.loc[held.index, "prediction"] = np.polyval(line, table["dose"][held["row"]])
folds[["row", "prediction"]].to_csv("line.csv", index=False)

theirs = study.score(fw.read_table("line.csv"), name="line")
print(fw.Comparison.of({"polynomial": study.run(polynomial), "line": theirs}))
