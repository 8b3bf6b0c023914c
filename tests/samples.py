"""Made-up tables that several tests share."""

import numpy as np
import pandas as pd


def numbers(rows=60, columns=3, seed=0, noise=1.0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    return X, X[:, 0] + noise * random.normal(size=rows)


def panel(shops=12, days=30, seed=0):
    """A row for each shop and day, in random order. `row` is each row's position."""
    random = np.random.default_rng(seed)
    shop, day = np.divmod(random.permutation(shops * days), days)
    x = random.normal(size=len(shop))
    y = x + random.normal(size=len(shop))
    return pd.DataFrame({"row": np.arange(len(shop)), "shop": shop, "day": day, "x": x, "y": y})


def subjects(seed=0):
    """40 subjects with 5 near-identical rows and one coin-flip label each: the true accuracy is 0.5."""
    random = np.random.default_rng(seed)
    subject = np.repeat(np.arange(40), 5)
    X = random.normal(size=(40, 5))[subject] + 0.01 * random.normal(size=(200, 5))
    return X, random.permutation(np.arange(40) % 2)[subject], subject
