"""Ensemble sizes. A smaller ensemble is the first trees of a larger one with the same seed."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils import check_array

from foldwise.data import Array, take
from foldwise.fitting import Fitted, fit
from foldwise.fitting.jobs import within_budget
from foldwise.fitting.steering.stopping import AUTO_STOPS_ABOVE
from foldwise.predictions import Output
from foldwise.request import Fold, Request
from foldwise.shortcuts.base import Declined
from foldwise.shortcuts.ladders.ladder import (
    Ladder,
    Rung,
    Values,
    models,
    names,
    require_count,
    require_unset,
)

_TREES = names(
    "ccp_alpha criterion max_depth max_features max_leaf_nodes min_impurity_decrease min_samples_leaf "
    "min_samples_split min_weight_fraction_leaf n_estimators random_state verbose warm_start"
)
_FOREST = _TREES | names("bootstrap max_samples monotonic_cst n_jobs oob_score")
_BOOSTING = names("learning_rate loss n_iter_no_change tol validation_fraction")
_GRADIENT = _TREES | _BOOSTING | names("init subsample")
_HISTOGRAM = _BOOSTING | names(
    "categorical_features early_stopping interaction_cst l2_regularization max_bins max_depth max_features "
    "max_iter max_leaf_nodes min_samples_leaf monotonic_cst random_state scoring verbose warm_start"
)
_BINS_A_SAMPLE_ABOVE = 200_000


class Sizes(Ladder):
    varied: ClassVar[tuple[str, ...]] = ("n_estimators",)

    @abstractmethod
    def stages(
        self, fitted: Fitted, X: Any, sizes: list[int], outputs: tuple[Output, ...]
    ) -> Iterable[Values]:
        """What the model would predict at each of these rising sizes, of which the last is its own."""

    def size(self, params: Mapping[str, Any]) -> str:
        return next(name for name in self.varied if name in params)

    def trusted(self, fitted: Fitted, sizes: list[int]) -> list[int]:
        """The sizes that the largest model turned out to contain."""
        return sizes

    def admit(self, params: Mapping[str, Any], request: Request) -> None:
        require_count(params, self.size(params))
        if not isinstance(params["random_state"], int | np.integer | None):
            raise Declined("random_state is a generator, not a seed")

    def climb(self, tile: Request, fold: Fold) -> Iterator[Rung]:
        steps = models(tile)
        wanted = [int(step.params[self.size(step.params)]) for step in steps]
        data = tile.data_for(tile.candidates[0])
        fitted = fit(steps[wanted.index(max(wanted))].build(), data, fold.train)
        sizes = self.trusted(fitted, sorted(set(wanted)))
        with within_budget(fitted.model, fitting=False):
            stages = self.stages(fitted, take(data.X, fold.rows), sizes, tile.outputs)
            found = dict(zip(sizes, stages, strict=True))
        return (Rung(at, found[size], fitted.notes) for at, size in enumerate(wanted) if size in found)


class ForestSizes(Sizes):
    name = "forest sizes"
    known: ClassVar = {
        "sklearn.RandomForestClassifier": _FOREST | {"class_weight"},
        "sklearn.RandomForestRegressor": _FOREST,
        "sklearn.ExtraTreesClassifier": _FOREST | {"class_weight"},
        "sklearn.ExtraTreesRegressor": _FOREST,
    }

    def admit(self, params: Mapping[str, Any], request: Request) -> None:
        super().admit(params, request)
        require_unset(params, "warm_start", "oob_score")
        _require_seed(params)

    def stages(
        self, fitted: Fitted, X: Any, sizes: list[int], outputs: tuple[Output, ...]
    ) -> Iterator[Values]:
        forest, total = fitted.model, np.zeros(())
        X = check_array(X, dtype=np.float32, accept_sparse="csr", ensure_all_finite=False)
        classifies = is_classifier(forest)
        # Votes are added in the forest's own order, so that ties between classes fall the same way.
        for size, tree in enumerate(forest.estimators_, start=1):
            vote = (tree.predict_proba if classifies else tree.predict)(X, check_input=size == 1)
            total = total + (np.hstack(vote) if isinstance(vote, list) else vote)
            if size in sizes:
                raw = _elected(forest, total / size) if classifies else {"predict": total / size}
                yield {output: fitted.align(output, raw[output]) for output in outputs}


class BoostingSizes(Sizes):
    """Early stopping looks only backwards, so a smaller model stops where the larger one did, or runs out."""

    name = "boosting sizes"
    varied = ("n_estimators", "max_iter")
    known: ClassVar = {
        "sklearn.GradientBoostingClassifier": _GRADIENT,
        "sklearn.GradientBoostingRegressor": _GRADIENT | {"alpha"},
        "sklearn.HistGradientBoostingClassifier": _HISTOGRAM | {"class_weight"},
        "sklearn.HistGradientBoostingRegressor": _HISTOGRAM | {"quantile"},
    }

    def admit(self, params: Mapping[str, Any], request: Request) -> None:
        super().admit(params, request)
        require_unset(params, "warm_start")
        if params.get("init") not in (None, "zero") or callable(params.get("scoring")):
            raise Declined("init or scoring is code that may not repeat itself")
        if params["random_state"] is None and _draws(params, int(request.plan.train_sizes.max())):
            _require_seed(params)

    def stages(
        self, fitted: Fitted, X: Any, sizes: list[int], outputs: tuple[Output, ...]
    ) -> Iterator[Values]:
        staged = [_at_sizes(getattr(fitted.model, f"staged_{output}")(X), sizes) for output in outputs]
        for raws in zip(*staged, strict=True):
            yield {output: fitted.align(output, raw) for output, raw in zip(outputs, raws, strict=True)}


def _require_seed(params: Mapping[str, Any]) -> None:
    if params["random_state"] is None:
        raise Declined("without a random_state, each size is a different draw")


def _draws(params: Mapping[str, Any], rows: int) -> bool:
    """Whether a boosted model uses its seed. GradientBoosting always does, to choose among equal splits."""
    if "early_stopping" not in params:
        return True
    stops = rows > AUTO_STOPS_ABOVE if params["early_stopping"] == "auto" else params["early_stopping"]
    return bool(stops or params["max_features"] != 1 or rows > _BINS_A_SAMPLE_ABOVE)


def _elected(forest: Any, shares: Array) -> dict[str, Any]:
    """A classifier's outputs from its mean votes, which hold the classes of all targets side by side."""
    if forest.n_outputs_ == 1:
        return {"predict": forest.classes_[shares.argmax(axis=1)], "predict_proba": shares}
    each = np.hsplit(shares, np.cumsum(forest.n_classes_)[:-1])
    labels = [classes[part.argmax(axis=1)] for classes, part in zip(forest.classes_, each, strict=True)]
    return {"predict": np.column_stack(labels), "predict_proba": each}


def _at_sizes(stages: Iterator[Array], sizes: list[int]) -> Iterator[Array]:
    stage = next(stages)
    for steps in np.diff(sizes, prepend=1):
        for _ in range(steps):
            stage = next(stages, stage)
        # GradientBoosting's stages keep a lone column, and drop the axis of a lone row.
        yield stage.ravel() if stage.size == len(np.atleast_1d(stage)) else stage
