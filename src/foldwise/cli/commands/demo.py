"""`foldwise demo`: the same model, scored the usual way and the honest way."""

import numpy as np
import pandas as pd

from foldwise import kfold
from foldwise.models import builtin
from foldwise.report.phrases import number
from foldwise.study import Study

_CUSTOMERS, _MONTHS = 150, 20


def demo() -> None:
    table = _made_up_table()
    print(f"A made-up table: {_CUSTOMERS} customers with {_MONTHS} monthly rows each. Will a customer leave?")
    studies = {
        "Plain folds": Study(table, "churn", drop="customer", cv=kfold(5), infer=False),
        "Folds by customer": Study(table, "churn", group="customer", cv=kfold(5), infer=False),
    }
    scores = []
    for title, study in studies.items():
        result = study.run(builtin("trees", study.data), ["roc_auc", "accuracy"])
        scores.append(number(result["roc_auc"].value))
        print(f"\n{title}\n{'-' * len(title)}\n{result}")
    print(
        f"\nPlain folds give an AUC of {scores[0]}: the model recognises customers that it has already seen."
        f"\nOn new customers the honest score is {scores[1]}."
        "\n\nOn your own table: foldwise run TABLE.csv --target COLUMN --group COLUMN"
    )


def _made_up_table() -> pd.DataFrame:
    random = np.random.default_rng(0)
    unhappy = random.normal(size=_CUSTOMERS)
    customers = pd.DataFrame(
        {
            "customer": [f"C{number:03}" for number in range(_CUSTOMERS)],
            "age": random.integers(18, 80, _CUSTOMERS),
            "monthly_fee": random.uniform(15, 90, _CUSTOMERS).round(2),
            "complaints": random.poisson(np.exp(0.5 + 0.7 * unhappy)),
            "churn": unhappy + 0.7 * random.normal(size=_CUSTOMERS) > 0.4,
        }
    )
    rows = customers.loc[customers.index.repeat(_MONTHS)].reset_index(drop=True)
    return rows.assign(minutes=random.gamma(9, 30, len(rows)).round())
