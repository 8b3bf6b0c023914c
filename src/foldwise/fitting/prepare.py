"""What is settled about a user's model once, before any fit."""

from inspect import signature
from typing import Any

from scipy import sparse
from sklearn.base import clone
from sklearn.utils import get_tags

from foldwise.data import Data, Truth
from foldwise.errors import InputError
from foldwise.fitting.function import Function, is_function
from foldwise.fitting.parts import is_a, name_of, walk
from foldwise.fitting.steering.folds import has_folds, wants_groups
from foldwise.fitting.steering.settings import explicit_settings
from foldwise.fitting.steering.stopping import last_model
from foldwise.fitting.steering.weights import require_weighable
from foldwise.predictions import Output
from foldwise.splits.foreign.splitter import seed_splitter
from foldwise.text import plain, quote

_MODELS = "Pass a scikit-learn estimator, such as Ridge(), or a function of one fold."


def prepare(model: Any, data: Data) -> Any:
    """A seeded copy of a model, or a plain function wrapped. What cannot be fitted on `data` is refused."""
    if is_function(model):
        return model if isinstance(model, Function) else _wrapped(model)
    _require_estimator(model)
    model = seeded(model, data.seed)
    require_suited(model, data)
    return model


def require_suited(model: Any, data: Data) -> None:
    """Refuse a model that needs groups or dense rows that the study lacks, or that would lose its weights."""
    if is_function(model):
        return
    if sparse.issparse(data.X) and _needs_dense(model):
        raise InputError(f"{name_of(model)} takes no sparse matrix. Pass X.toarray(), or use another model.")
    for part in walk(model):
        if data.group is None and has_folds(part) and wants_groups(part.cv):
            raise InputError(
                f"{name_of(part)} has cv={name_of(part.cv)}, and the study has no groups. "
                "Give the study a group, or set cv to a number."
            )
    if data.weight is not None:
        require_weighable(model)


def seeded(estimator: Any, seed: int | None) -> Any:
    """A copy in which every unset `random_state`, at any depth, is `seed`."""
    try:
        fresh = clone(estimator)
    except (AttributeError, RuntimeError, TypeError) as error:
        raise InputError(
            f"{name_of(estimator)} cannot be copied for each fold: {plain(error).rstrip('.')}. Derive it "
            "from BaseEstimator and store each argument unchanged, or pass a function of one fold."
        ) from error
    for part in walk(fresh):
        _seed(part, seed)
    return fresh


def offered(model: Any, truth: Truth) -> tuple[Output, ...]:
    """The outputs that a model can give. Whether a function gives probabilities shows when it has run."""
    if is_function(model):
        return ("predict",) if truth.task == "regression" else ("predict", "predict_proba")
    if any(map(explicit_settings, walk(model))):  # a stack shows no methods until it has its final estimator
        model = clone(model)
        for part in walk(model):
            vars(part).update(explicit_settings(part))
    if not hasattr(model, "predict"):
        remedy = (
            "Set refit=True."
            if getattr(model, "refit", True) is False
            else "End it with a model that predicts."
        )
        raise InputError(f"{name_of(model)} has no predict method. {remedy}")
    if truth.task == "regression":
        return ("predict",)
    scores: tuple[Output, ...] = ("predict_proba", "decision_function")
    return ("predict", *(output for output in scores if _gives(model, output, truth)))


def _gives(model: Any, output: Output, truth: Truth) -> bool:
    # One score for each pair of classes is no score for each class.
    many = truth.classes is not None and len(truth.classes) > 2
    pairs = (
        many
        and output == "decision_function"
        and any(getattr(part, "decision_function_shape", None) == "ovo" for part in walk(last_model(model)))
    )
    return hasattr(model, output) and not pairs


def _wrapped(function: Any) -> Function:
    wrapped = Function(function)
    if is_a(function, "Module"):
        raise InputError(
            f"{name_of(function)} has no fit method. Pass a function of one fold that trains this network."
        )
    try:
        signature(function).bind(None)
    except (TypeError, ValueError):
        raise InputError(
            f"The function {plain(wrapped)} cannot be called with one fold. Write it as def model(fold), "
            "with a default for any other argument."
        ) from None
    return wrapped


def _needs_dense(model: Any) -> bool:
    """Only scikit-learn's single estimators are sure to be tagged rightly."""
    single = type(model).__module__.startswith("sklearn.") and len(list(walk(model))) == 1
    return single and not get_tags(model).input_tags.sparse


def _require_estimator(model: Any) -> None:
    if isinstance(model, type):
        raise InputError(f"The model is the class {model.__name__}. Pass an instance: {model.__name__}().")
    if isinstance(model, str):
        raise InputError(f"The model is the text {quote(model)}. {_MODELS}")
    if isinstance(model, dict):
        raise InputError("The model is a dict. For several models, use study.compare.")
    if not hasattr(model, "fit"):
        raise InputError(f"The model is {'None' if model is None else 'a ' + name_of(model)}. {_MODELS}")


def _seed(part: Any, seed: int | None) -> None:
    params = part.get_params(deep=False) if hasattr(part, "get_params") else {}
    # LightGBM and XGBoost also take their seed by that name.
    if params.get("random_state", 0) is None and params.get("seed") is None:
        part.set_params(random_state=seed)
    seed_splitter(params.get("cv"), seed)
