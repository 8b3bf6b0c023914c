"""Churn with 20 rows for each customer: a test set, nested tuning, early stopping, a verdict, a report."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foldwise as fw

# A made-up table.
rng = np.random.default_rng(0)
customer = np.repeat(np.arange(150), 20)
unhappy = rng.normal(size=150)
table = pd.DataFrame(
    {
        "customer": customer,
        "age": rng.integers(18, 80, 150)[customer],
        "complaints": rng.poisson(np.exp(unhappy))[customer],
        "minutes": rng.normal(300 - 40 * unhappy[customer], 80),
        "churn": (unhappy + rng.normal(size=150) > 0.5)[customer],
    }
)

study = fw.Study(table, target="churn", group="customer", test=0.2)
models = {
    "linear": fw.tune(
        make_pipeline(StandardScaler(), LogisticRegression()), {"logisticregression__C": [0.01, 1]}
    ),
    # Its stopping rows are whole customers, taken from each training fold.
    "trees": HistGradientBoostingClassifier(early_stopping=True),
}
comparison = study.compare(models)
final = study.test(models[comparison.best])
print(comparison, final, sep="\n\n")
comparison.report("churn.html", test=final)
