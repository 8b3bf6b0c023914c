"""Made-up tables. Seed 0 has the stated shapes; any other moves rows and columns by up to a fifth."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris


class Tables:
    def __init__(self, seed, scale):
        self.seed, self.scale = seed, scale
        self.random = np.random.default_rng(seed)
        self.stretch = self.random.uniform(0.8, 1.2, 2) if seed else (1, 1)

    def regression(self, rows, columns):
        """Correlated columns, each with its own mean and spread, of which a third bear on the target."""
        rows, columns, random = self._rows(rows), self._columns(columns), self.random
        X = random.normal(size=(rows, columns))
        X += random.normal(size=(rows, 5)) @ random.normal(scale=0.3, size=(5, columns))
        signal = X @ (random.normal(size=columns) * (np.arange(columns) % 3 == 0))
        X *= random.uniform(0.5, 5, columns)
        X += random.normal(scale=3, size=columns)
        return X, signal / signal.std() + random.normal(scale=0.5, size=rows)

    def classification(self, rows, columns):
        X, y = self.regression(rows, columns)
        return X, _halves(y)

    def mixed(self, rows, *, classes=False):
        """20 numeric columns, with 5% of values missing, and 10 text columns of 3 to 12 values."""
        X, y = self.regression(rows, 20)
        X[self.random.random(X.shape) < 0.05] = np.nan
        table = pd.DataFrame(X).add_prefix("number")
        for column, count in enumerate(self.random.integers(3, 13, self._columns(10))):
            codes = self.random.integers(count, size=len(y))
            table[f"text{column}"] = np.array([f"kind {code}" for code in range(count)])[codes]
            y += self.random.normal(scale=0.2, size=count)[codes]
        return table, _halves(y) if classes else y

    def texts(self, rows, vocabulary=20_000):
        """Texts of about 120 words, as frequent as by Zipf's law, with a slant for each class."""
        random = self.random
        words = np.array(["".join(w) for w in random.choice(list("etaoinshrdlucmfw"), (vocabulary, 6))])
        shares = np.exp(random.normal(scale=0.2, size=(2, vocabulary))) / np.arange(1, vocabulary + 1)
        bounds = np.cumsum(shares / shares.sum(axis=1, keepdims=True), axis=1)[:, :-1]
        y = random.integers(2, size=self._rows(rows))
        lengths = random.poisson(self._columns(120), len(y))
        drawn = (bounds[label].searchsorted(random.random(n)) for label, n in zip(y, lengths, strict=True))
        return [" ".join(words[each]) for each in drawn], y

    def iris(self):
        X, y = load_iris(return_X_y=True)
        rows = np.resize(self.random.permutation(len(y)), self._rows(len(y)))
        return X[rows], y[rows]

    def _rows(self, rows):
        return max(round(rows * self.stretch[0] * self.scale), 100)

    def _columns(self, columns):
        return round(columns * self.stretch[1])


def _halves(y):
    return (y > np.median(y)).astype(int)
