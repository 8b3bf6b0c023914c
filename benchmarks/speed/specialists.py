"""Tools made for one workload, each given the same table, folds and candidates.

scikit-learn's own `...CV` classes cannot refit a scaler in each fold. They get one scaling of the whole
table, which is less work than the job asks for, and they end with one fit on all rows, which is more.
"""

from contextlib import redirect_stdout
from tempfile import TemporaryDirectory

import numpy as np
from sklearn import linear_model, model_selection
from sklearn.base import clone
from sklearn.preprocessing import scale


def cvmatrix(job, n_jobs):
    from cvmatrix.cvmatrix import CVMatrix

    matrices = CVMatrix(scale_Y=False, ddof=0, copy=False)
    matrices.fit(job.X, job.y)
    penalty, scores = job.model[-1].alpha * np.eye(job.X.shape[1]), []
    for _, rows in job.cv.split(job.X):
        (gram, moment), (mean, spread, level, _) = matrices.training_XTX_XTY(rows)
        slopes = np.linalg.solve(gram + penalty, moment) / spread.T
        scores.append(_r2(job.y[rows, None], job.X[rows] @ slopes + (level - mean @ slopes)))
    return np.array([scores])


def ikpls(job, n_jobs):
    from ikpls.fast_cross_validation.numpy import PLS

    folds = np.empty(len(job.y), int)
    for fold, (_, rows) in enumerate(job.cv.split(job.X)):
        folds[rows] = fold
    # Algorithm 2 works on cross-products, and is its faster one for tall tables.
    with redirect_stdout(None):
        scores = PLS(algorithm=2, ddof=1, copy=False).cross_validate(
            job.X, job.y, max(job.values), folds, _r2, n_jobs=n_jobs, verbose=0
        )
    return np.array([scores[fold] for fold in sorted(scores)])


def ridge_cv(job, n_jobs):
    return linear_model.RidgeCV(job.values, cv=job.cv).fit(scale(job.X), job.y)


def lasso_cv(job, n_jobs):
    return linear_model.LassoCV(alphas=job.values, cv=job.cv, n_jobs=n_jobs).fit(scale(job.X), job.y)


def elastic_net_cv(job, n_jobs):
    return linear_model.ElasticNetCV(alphas=job.values, cv=job.cv, n_jobs=n_jobs).fit(scale(job.X), job.y)


def logistic_cv(job, n_jobs):
    search = linear_model.LogisticRegressionCV(
        Cs=job.values,
        l1_ratios=(0,),
        cv=job.cv,
        scoring="accuracy",
        refit=False,
        n_jobs=n_jobs,
        use_legacy_attributes=False,
    )
    return search.fit(scale(job.X), job.y)


def dask_ml(job, n_jobs):
    from dask_ml.model_selection import GridSearchCV

    return GridSearchCV(job.model, job.grid, cv=job.cv, refit=False, n_jobs=n_jobs).fit(job.X, job.y)


def memory(job, n_jobs):
    with TemporaryDirectory() as cache:
        model = clone(job.model).set_params(memory=cache)
        search = model_selection.GridSearchCV(model, job.grid, cv=job.cv, refit=False, n_jobs=n_jobs)
        return search.fit(job.X, job.y)


def _r2(truth, predicted):
    return 1 - ((truth - predicted) ** 2).mean(axis=(-2, -1)) / truth.var()


SPECIALISTS = {
    "cvmatrix": cvmatrix,
    "ikpls": ikpls,
    "RidgeCV": ridge_cv,
    "LassoCV": lasso_cv,
    "ElasticNetCV": elastic_net_cv,
    "LogisticRegressionCV": logistic_cv,
    "dask-ml": dask_ml,
    "memory=": memory,
}
WITHOUT_N_JOBS = {"cvmatrix", "RidgeCV"}
