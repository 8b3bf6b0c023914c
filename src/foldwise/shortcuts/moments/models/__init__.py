"""The last steps, each fitted from the moments of many training sets at once."""

from foldwise.shortcuts.moments.models.base import Model
from foldwise.shortcuts.moments.models.bayes import Bayes
from foldwise.shortcuts.moments.models.discriminant import Discriminant
from foldwise.shortcuts.moments.models.lasso import LassoModel
from foldwise.shortcuts.moments.models.least_squares import LeastSquares
from foldwise.shortcuts.moments.models.pls import PartialLeastSquares
from foldwise.shortcuts.moments.models.ridge import RidgeModel

MODELS: dict[str, type[Model]] = {
    kind: model
    for model in (RidgeModel, LeastSquares, LassoModel, PartialLeastSquares, Discriminant, Bayes)
    for kind in model.kinds
}
