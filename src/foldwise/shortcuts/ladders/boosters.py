"""The sizes of LightGBM and XGBoost models, which can predict from their first rounds alone."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from foldwise.fitting import Fitted
from foldwise.predictions import Output
from foldwise.request import Request
from foldwise.shortcuts.base import Declined
from foldwise.shortcuts.ladders.ensembles import Sizes
from foldwise.shortcuts.ladders.ladder import Values, names, require_unset

_BOTH = names(
    "colsample_bytree importance_type learning_rate max_bin max_delta_step max_depth min_child_weight "
    "monotone_constraints interaction_constraints n_estimators n_jobs objective random_state reg_alpha "
    "reg_lambda scale_pos_weight seed subsample tweedie_variance_power verbosity"
)
_LIGHTGBM_SHARES = names("bagging_fraction colsample_bytree feature_fraction subsample")
# Both take any keyword. Those that count rounds or stop early must stay unknown, under every alias.
_LIGHTGBM = (_BOTH | _LIGHTGBM_SHARES) | names(
    "alpha bagging_freq boosting_type cat_l2 cat_smooth class_weight deterministic force_col_wise "
    "force_row_wise is_unbalance lambda_l1 lambda_l2 metric min_child_samples min_data_in_leaf "
    "min_gain_to_split min_split_gain min_sum_hessian_in_leaf num_class num_leaves num_threads path_smooth "
    "subsample_for_bin subsample_freq verbose"
)
_XGBOOST = _BOTH | names(
    "base_score booster callbacks colsample_bylevel colsample_bynode device early_stopping_rounds "
    "enable_categorical eta eval_metric feature_types feature_weights gamma grow_policy max_cat_threshold "
    "max_cat_to_onehot max_leaves missing multi_strategy nthread num_class num_parallel_tree quantile_alpha "
    "sampling_method tree_method validate_parameters"
)


class LightGBMSizes(Sizes):
    name = "LightGBM sizes"
    known: ClassVar = {"lightgbm.LGBMClassifier": _LIGHTGBM, "lightgbm.LGBMRegressor": _LIGHTGBM}

    def admit(self, params: Mapping[str, Any], request: Request) -> None:
        super().admit(params, request)
        _require_plain(params["boosting_type"] == "gbdt", params)

    def trusted(self, fitted: Fitted, sizes: list[int]) -> list[int]:
        # A round that finds no split leaves no tree. Where rounds draw samples, a later one may still
        # find one, and then a count of trees is no longer a count of rounds.
        params = fitted.model.get_params()
        draws = any(params.get(share, 1) != 1 for share in _LIGHTGBM_SHARES)
        return sizes[-1:] if draws and fitted.model.booster_.current_iteration() < sizes[-1] else sizes

    def stages(
        self, fitted: Fitted, X: Any, sizes: list[int], outputs: tuple[Output, ...]
    ) -> Iterator[Values]:
        # A classifier's label is its likeliest class, so the trees need not be walked again for it.
        asked = [output for output in outputs if output != "predict" or "predict_proba" not in outputs]
        for size in sizes:
            values = _first_rounds(fitted, X, asked, num_iteration=size)
            if len(asked) < len(outputs):
                values["predict"] = values["predict_proba"].argmax(axis=1)
            yield values


class XGBoostSizes(Sizes):
    name = "XGBoost sizes"
    known: ClassVar = {"xgboost.XGBClassifier": _XGBOOST, "xgboost.XGBRegressor": _XGBOOST}

    def admit(self, params: Mapping[str, Any], request: Request) -> None:
        super().admit(params, request)
        require_unset(params, "callbacks", "early_stopping_rounds")
        _require_plain(params["booster"] in (None, "gbtree"), params)

    def stages(
        self, fitted: Fitted, X: Any, sizes: list[int], outputs: tuple[Output, ...]
    ) -> Iterator[Values]:
        return (_first_rounds(fitted, X, list(outputs), iteration_range=(0, size)) for size in sizes)


def _require_plain(adds_trees: bool, params: Mapping[str, Any]) -> None:
    if not adds_trees:
        raise Declined("only plain boosting leaves the earlier rounds as they were")
    if callable(params["objective"]):
        raise Declined("the objective is code that may not repeat itself")


def _first_rounds(fitted: Fitted, X: Any, outputs: list[Output], **limit: Any) -> Values:
    return {output: fitted.align(output, getattr(fitted.model, output)(X, **limit)) for output in outputs}
