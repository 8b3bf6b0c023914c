"""A colleague's table with three leaks in it, and nothing declared but the target."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

import foldwise as fw

# A made-up table. The first leak: each patient has 8 similar visits.
rng = np.random.default_rng(0)
patient = np.repeat(np.arange(120), 8)
traits = rng.normal(size=(120, 4))
table = pd.DataFrame(traits[patient] + rng.normal(0, 0.05, (960, 4)), columns=["a", "b", "c", "d"])
table["visit"] = [f"P{number:03}-{row % 8}" for row, number in enumerate(patient)]
table["relapse"] = (traits[:, 0] + rng.normal(size=120) > 0.8)[patient]
# The second: a column that is filled in only after a relapse. The third: relapses were oversampled.
table["days_in_ward"] = pd.Series(rng.integers(1, 30, 960)).where(table["relapse"])
table = pd.concat([table, table[table["relapse"]]], ignore_index=True)

print(fw.Study(table, target="relapse", drop="visit").audit(), end="\n\n")

mended = fw.Study(table.drop_duplicates(), target="relapse", drop=["visit", "days_in_ward"])
print(mended.run(HistGradientBoostingClassifier(max_iter=30)))
