"""A daily panel whose labels take 7 days to arrive, scored by store."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import foldwise as fw

# A made-up table, stored store by store and not in time order.
rng = np.random.default_rng(0)
stores, days = ["north", "south", "east", "west"], pd.date_range("2024-01-01", "2024-12-31")
table = pd.MultiIndex.from_product([stores, days], names=["store", "date"]).to_frame(index=False)
size = table["store"].map(dict(zip(stores, [1, 2, 3, 5], strict=True)))
table["promotion"] = rng.integers(2, size=len(table))
table["next_week"] = size * rng.normal(100 + 20 * table["promotion"], 10)

study = fw.Study(table, target="next_week", time="date", horizon="7d", cv=fw.walk_forward(4, period="1mo"))
encode = make_column_transformer((OneHotEncoder(sparse_output=False), ["store"]), remainder="passthrough")
result = study.run(make_pipeline(encode, Ridge()))
print(result, result.by("store"), sep="\n\n")
