"""More columns than rows: features are selected inside each fold, and the score is tested against chance."""

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import foldwise as fw

# Made up: 5 of 1,000 genes differ between two groups of 30 patients.
X, y = np.random.default_rng(0).normal(size=(60, 1000)), np.arange(60) % 2
X[:, :5] += 1.2 * y[:, None]

study = fw.Study(X, y)
model = make_pipeline(SelectKBest(k=10), LogisticRegression())
print(study.run(model), study.permutation_test(model, n=49), sep="\n\n")
